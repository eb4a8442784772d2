// Each row passes an instruction's sources and parameters to a function in kernels/. They are ggml's, in
// ggml's order, unless the row has a pattern.

#include "targets/cpu/kernel_table.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "kernels/attention/attention.h"
#include "kernels/matmul/matmul.h"
#include "kernels/operands.h"
#include "kernels/recurrent/delta_net.h"
#include "kernels/recurrent/short_conv.h"
#include "kernels/recurrent/ssm.h"
#include "kernels/recurrent/wkv.h"
#include "kernels/rows/activation.h"
#include "kernels/rows/copy.h"
#include "kernels/rows/elementwise.h"
#include "kernels/rows/reduction.h"
#include "kernels/small_vector.h"
#include "lower/rope.h"
#include "targets/cpu/state_patterns.h"

namespace ggml_openvino::cpu {
namespace {

using namespace kernels;
using enum Fusion;

/// The last sources are the weights, one for each result.
SmallVector<Matmul> matmuls_of(const KernelCall& c) {
    SmallVector<Matmul> all;
    std::size_t weights = c.sources.size() - c.results.size();
    for (const View& result : c.results) {
        all.push_back({.weights = c.source(weights++), .result = result});
    }
    return all;
}

void run_matmul(const KernelCall& c) {
    const SmallVector<Matmul> ops = matmuls_of(c);
    matmul(c.machine, {ops.data(), ops.size()}, c.source(0));
}

void run_matmul_experts(const KernelCall& c) {
    const SmallVector<Matmul> ops = matmuls_of(c);
    matmul_experts(c.machine, {ops.data(), ops.size()}, c.source(0), c.source(1));
}

void run_flash_attention(const KernelCall& c) {
    flash_attention(c.machine, {.q = c.source(0),
                                .k = c.source(1),
                                .v = c.source(2),
                                .mask = c.optional_source(3),
                                .sinks = c.optional_source(4),
                                .rows = c.optional_source(5),
                                .scale = c.op.f32_param(0),
                                .max_bias = c.op.f32_param(1),
                                .softcap = c.op.f32_param(2),
                                .result = c.result()});
}

void run_get_rows(const KernelCall& c) {
    const std::optional<View> next = c.optional_source(2);
    if (!next || !holds_rows(*next, c.source(0), c.source(1))) {
        get_rows(c.machine, c.source(0), c.source(1), c.result());
    }
}

std::optional<View> next_state(const KernelCall& c) {
    return c.results.size() > 1 ? std::optional(c.results[1]) : std::nullopt;
}

/// The gathered state at this source, unless the gather was skipped.
View first_state(const KernelCall& c, std::size_t source) {
    const std::optional<View> next = next_state(c);
    return next && holds_rows(*next, c.source(scan_sources), c.source(scan_sources + 1))
               ? View{next->data, next->format, c.source(source).ne, c.source(source).nb}
               : c.source(source);
}

void run_gated_delta_net(const KernelCall& c) {
    gated_delta_net(c.machine, {.q = c.source(0),
                                .k = c.source(1),
                                .v = c.source(2),
                                .gate = c.source(3),
                                .beta = c.source(4),
                                .state = first_state(c, 5),
                                .newest_first = c.op.params[0] > 0,
                                .result = c.result(),
                                .next = next_state(c)});
}

bool no_state_moves(const View& next, const View& states, const View& ids, const View& idle_ids) {
    const std::int64_t cell = states.ne[0] * states.ne[1] * states.ne[2];
    return idle_ids.empty() && is_packed_f32(states) &&
           holds_rows(next,
                      {states.data, states.format, {cell, states.ne[3], 1, 1}, {sizeof(float), states.nb[3]}},
                      ids);
}

void run_store(const KernelCall& c) {
    if (c.sources.size() == 1 || !no_state_moves(c.result(), c.source(1), c.source(2), c.source(3))) {
        copy(c.machine, c.source(0), c.result());
    }
}

void run_ssm_scan(const KernelCall& c) {
    const std::optional<View> next = next_state(c);
    const bool in_place = next && no_state_moves(*next, c.source(0), c.source(6), c.source(scan_sources));
    ssm_scan(c.machine, {.states = c.source(0),
                         .x = c.source(1),
                         .intervals = c.source(2),
                         .rates = c.source(3),
                         .b = c.source(4),
                         .c = c.source(5),
                         .ids = c.source(6),
                         .result = c.result(),
                         .next = in_place ? next : std::nullopt});
}

/// Which source each operand is.
struct WkvSources {
    std::size_t q, k, v, decay, state;
};

Wkv wkv_of(const KernelCall& c, const WkvSources& at) {
    return {c.source(at.q),           c.source(at.k), c.source(at.v), c.source(at.decay),
            first_state(c, at.state), c.result(),     next_state(c)};
}

void run_rwkv_wkv6(const KernelCall& c) {
    rwkv_wkv6(c.machine, wkv_of(c, {.q = 2, .k = 0, .v = 1, .decay = 4, .state = 5}), c.source(3));
}

void run_rwkv_wkv7(const KernelCall& c) {
    rwkv_wkv7(c.machine, wkv_of(c, {.q = 0, .k = 2, .v = 3, .decay = 1, .state = 6}), c.source(4),
              c.source(5));
}

void run_gated_linear_attention(const KernelCall& c) {
    gated_linear_attention(c.machine, wkv_of(c, {.q = 2, .k = 0, .v = 1, .decay = 3, .state = 4}),
                           c.op.f32_param(0));
}

void run_rope(const KernelCall& c) {
    const auto [first_channel, count, adjacent] = lower::Rope::reach(c.op).pairs;
    rope(c.machine, c.source(0), c.source(1), {first_channel, count, adjacent}, c.result());
}

void run_copy(const KernelCall& c) {
    copy(c.machine, c.source(0), c.result());
}

template <auto kernel>
void run_binary(const KernelCall& c) {
    kernel(c.machine, c.source(0), c.source(1), c.result());
}

template <auto kernel>
void run_unary(const KernelCall& c) {
    kernel(c.machine, c.source(0), c.result());
}

template <auto kernel>
void run_norm(const KernelCall& c) {
    kernel(c.machine, c.source(0), c.op.f32_param(0), c.result());
}

template <Activation activation>
void run_activation(const KernelCall& c) {
    activate(c.machine, activation, c.source(0), c.result());
}

/// The gate and the linear part: two sources, or the two halves of one's rows, which parameter 1 swaps.
std::pair<View, View> halves_of(const KernelCall& c) {
    if (const std::optional<View> linear = c.optional_source(1)) {
        return {c.source(0), *linear};
    }
    View first = c.source(0);
    first.ne[0] /= 2;
    View second = first;
    second.data += second.empty() ? 0 : first.ne[0] * first.nb[0];
    return c.op.params[1] == 0 ? std::pair{first, second} : std::pair{second, first};
}

template <Activation activation>
void run_glu(const KernelCall& c) {
    const auto [gate, linear] = halves_of(c);
    glu(c.machine, activation, gate, linear, c.result());
}

void run_swiglu_oai(const KernelCall& c) {
    const auto [gate, linear] = halves_of(c);
    swiglu_oai(c.machine, gate, linear, c.op.f32_param(2), c.op.f32_param(3), c.result());
}

/// Parameter 0 is the factor's place among the run-time scalars. The bias follows it.
void run_scale(const KernelCall& c) {
    const std::int64_t place = c.op.params[0];
    check_packed("run-time scalars", c.source(1), place + 2);
    const float* numbers = floats(c.source(1).data) + place;
    scale(c.machine, c.source(0), numbers[0], numbers[1], c.result());
}

void run_clamp(const KernelCall& c) {
    clamp(c.machine, c.source(0), c.op.f32_param(0), c.op.f32_param(1), c.result());
}

void run_softmax(const KernelCall& c) {
    softmax(c.machine, c.source(0), c.optional_source(1), c.op.f32_param(0), c.result());
}

void run_argsort(const KernelCall& c) {
    argsort(c.machine, c.source(0), /*descending=*/c.op.params[0] != 0, c.result());
}

bool lacks_alibi_and_sinks(const graph::Signature& signature) {
    return signature.op.f32_param(1) == 0 && signature.sources[2].name.text().empty();
}

bool is_f32(const graph::Signature& signature) {
    return signature.result.name == "f32";
}

constexpr std::array table{
    Kernel{.op = "MUL_MAT",
           .fusion = anchor,
           .run = run_matmul,
           .pattern = joined_matmuls,
           .streams_weights = true,
           .label = "multiply"},
    Kernel{.op = "MUL_MAT_ID",
           .fusion = anchor,
           .run = run_matmul_experts,
           .pattern = joined_matmuls,
           .label = "multiply_experts"},
    Kernel{.op = "FLASH_ATTN_EXT",
           .fusion = anchor,
           .run = run_flash_attention,
           .f32_source = 0,
           .label = "attend"},
    Kernel{.op = "GATED_DELTA_NET",
           .fusion = anchor,
           .run = run_gated_delta_net,
           .pattern = scan_in_place,
           .label = "delta_net"},
    Kernel{.op = "SSM_SCAN",
           .fusion = anchor,
           .run = run_ssm_scan,
           .pattern = selective_scan_in_place,
           .label = "ssm"},
    Kernel{
        .op = "RWKV_WKV6", .fusion = anchor, .run = run_rwkv_wkv6, .pattern = scan_in_place, .label = "wkv6"},
    Kernel{
        .op = "RWKV_WKV7", .fusion = anchor, .run = run_rwkv_wkv7, .pattern = scan_in_place, .label = "wkv7"},
    Kernel{.op = "GATED_LINEAR_ATTN",
           .fusion = anchor,
           .run = run_gated_linear_attention,
           .pattern = scan_in_place,
           .label = "linear_attention"},

    Kernel{.op = "CPY", .run = run_store, .pattern = store_unless_in_place, .label = "copy"},
    Kernel{.op = "CONT", .run = run_copy, .label = "copy"},
    Kernel{.op = "DUP", .run = run_copy, .label = "copy"},
    Kernel{.op = "GET_ROWS", .run = run_get_rows, .pattern = gather_unless_in_place},
    // Its last source is the destination, of which the result is a view.
    Kernel{.op = "SET_ROWS", .run = run_binary<set_rows>, .sources = 2},
    Kernel{.op = "CONCAT",
           .run =
               [](const KernelCall& c) {
                   concat(c.machine, c.source(0), c.source(1), c.op.params[0], c.result());
               },
           .label = "concatenate"},
    Kernel{.op = "ADD_ID",
           .run =
               [](const KernelCall& c) {
                   add_id(c.machine, c.source(0), c.source(1), c.source(2), c.result());
               }},

    Kernel{.op = "ADD", .fusion = epilogue, .run = run_binary<add>},
    Kernel{.op = "ADD1", .fusion = epilogue, .run = run_binary<add>},
    Kernel{.op = "SUB", .fusion = epilogue, .run = run_binary<sub>},
    Kernel{.op = "MUL", .fusion = epilogue, .run = run_binary<mul>},
    Kernel{.op = "DIV", .fusion = epilogue, .run = run_binary<divide>},
    Kernel{.op = "SCALE", .fusion = epilogue, .run = run_scale, .pattern = with_runtime_scalars},
    Kernel{.op = "FILL",
           .fusion = epilogue,
           .run = [](const KernelCall& c) { fill(c.machine, c.op.f32_param(0), c.result()); },
           .sources = 0},
    Kernel{.op = "CLAMP", .fusion = epilogue, .run = run_clamp},
    Kernel{.op = "SIGMOID", .fusion = epilogue, .run = run_activation<Activation::sigmoid>},
    Kernel{.op = "SILU", .fusion = epilogue, .run = run_activation<Activation::silu>},
    Kernel{.op = "GELU", .fusion = epilogue, .run = run_activation<Activation::gelu>},
    Kernel{.op = "GELU_QUICK", .fusion = epilogue, .run = run_activation<Activation::gelu_quick>},
    Kernel{.op = "TANH", .fusion = epilogue, .run = run_unary<hyperbolic_tangent>},
    Kernel{.op = "RELU", .fusion = epilogue, .run = run_unary<relu>},
    Kernel{.op = "NEG", .fusion = epilogue, .run = run_unary<negate>},
    Kernel{.op = "SQR", .fusion = epilogue, .run = run_unary<square>},
    Kernel{.op = "SQRT", .fusion = epilogue, .run = run_unary<square_root>},
    Kernel{.op = "EXP", .fusion = epilogue, .run = run_unary<exponential>},
    Kernel{.op = "REPEAT", .fusion = epilogue, .run = run_unary<repeat>, .accepts = is_f32},
    Kernel{.op = "SOFTPLUS", .fusion = epilogue, .run = run_unary<softplus>},
    Kernel{.op = "SWIGLU", .fusion = epilogue, .run = run_glu<Activation::silu>},
    Kernel{.op = "GEGLU", .fusion = epilogue, .run = run_glu<Activation::gelu>},
    Kernel{.op = "SWIGLU_OAI", .fusion = epilogue, .run = run_swiglu_oai},
    Kernel{.op = "RMS_NORM", .fusion = epilogue, .run = run_norm<rms_norm>},
    Kernel{.op = "NORM", .fusion = epilogue, .run = run_norm<layer_norm>},
    Kernel{.op = "L2_NORM", .fusion = epilogue, .run = run_norm<l2_norm>},
    Kernel{.op = "SUM_ROWS", .fusion = epilogue, .run = run_unary<sum_rows>},
    Kernel{.op = "SOFT_MAX", .fusion = epilogue, .run = run_softmax, .accepts = lacks_alibi_and_sinks},
    Kernel{.op = "ARGSORT", .fusion = epilogue, .run = run_argsort},
    Kernel{.op = "SSM_CONV", .fusion = epilogue, .run = run_binary<short_conv>},
    Kernel{.op = "ROPE", .fusion = epilogue, .run = run_rope, .pattern = rope_from_table},
    Kernel{.op = "ROPE_BACK", .fusion = epilogue, .run = run_rope, .pattern = rope_from_table},
};

}  // namespace

const kernels::View& KernelCall::source(std::size_t index) const {
    if (index >= sources.size() || !sources[index]) {
        throw Error("{} lacks its source {}", op.name.text(), index);
    }
    return *sources[index];
}

std::string Kernel::profile_name() const {
    return label.empty() ? lower_case(op) : std::string(label);
}

std::span<const Kernel> kernel_table() {
    return table;
}

const Kernel* find_kernel(const graph::Operation& op) {
    const auto* row = std::ranges::find(table, op.name.text(), &Kernel::op);
    return row != table.end() ? row : nullptr;
}

const Kernel& kernel_for(const graph::Operation& op) {
    const Kernel* kernel = find_kernel(op);
    if (kernel == nullptr) {
        throw Error("there is no kernel for {}", op.name.text());
    }
    return *kernel;
}

}  // namespace ggml_openvino::cpu

// Each row passes an instruction's sources and parameters to a function in kernels/. They are ggml's, in
// ggml's order, unless the row has a pattern.

#include "targets/cpu/kernel_table.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "kernels/attention/attention.h"
#include "kernels/matmul/matmul.h"
#include "kernels/recurrent/delta_net.h"
#include "kernels/recurrent/ssm.h"
#include "kernels/recurrent/wkv.h"
#include "kernels/rows/copy.h"
#include "kernels/rows/elementwise.h"
#include "lower/rope.h"

namespace ggml_openvino::cpu {
namespace {

using namespace kernels;
using enum Fusion;

/// The last sources are the weights, one for each result.
std::vector<Matmul> matmuls_of(const KernelCall& c) {
    std::vector<Matmul> all;
    all.reserve(c.results.size());
    std::size_t weights = c.sources.size() - c.results.size();
    for (const View& result : c.results) {
        all.push_back({.weights = c.source(weights++), .result = result});
    }
    return all;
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

void run_gated_delta_net(const KernelCall& c) {
    gated_delta_net(c.machine, {.q = c.source(0),
                                .k = c.source(1),
                                .v = c.source(2),
                                .gate = c.source(3),
                                .beta = c.source(4),
                                .state = c.source(5),
                                .newest_first = c.op.params[0] > 0,
                                .result = c.result()});
}

void run_ssm_scan(const KernelCall& c) {
    ssm_scan(c.machine, {.states = c.source(0),
                         .x = c.source(1),
                         .intervals = c.source(2),
                         .rates = c.source(3),
                         .b = c.source(4),
                         .c = c.source(5),
                         .ids = c.source(6),
                         .result = c.result()});
}

/// Which source each operand is.
struct WkvSources {
    std::size_t q, k, v, decay, state;
};

Wkv wkv_of(const KernelCall& c, const WkvSources& at) {
    return {c.source(at.q),     c.source(at.k),     c.source(at.v),
            c.source(at.decay), c.source(at.state), c.result()};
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

/// As values, blocks would have to be encoded again.
bool has_blocks(const graph::Signature& signature) {
    return signature.result.block_elements > 1;
}

bool has_two_sources(const graph::Signature& signature) {
    return !signature.sources[1].name.text().empty();
}

constexpr std::array table{
    Kernel{.op = "MUL_MAT",
           .fusion = anchor,
           .run = [](const KernelCall& c) { matmul(c.machine, matmuls_of(c), c.source(0)); },
           .pattern = joined_matmuls,
           .label = "multiply"},
    Kernel{
        .op = "MUL_MAT_ID",
        .fusion = anchor,
        .run =
            [](const KernelCall& c) { matmul_experts(c.machine, matmuls_of(c), c.source(0), c.source(1)); },
        .pattern = joined_matmuls,
        .label = "multiply_experts"},
    Kernel{.op = "FLASH_ATTN_EXT",
           .fusion = anchor,
           .run = run_flash_attention,
           .f32_source = 0,
           .label = "attend"},
    Kernel{.op = "GATED_DELTA_NET", .fusion = anchor, .run = run_gated_delta_net, .label = "delta_net"},
    Kernel{.op = "SSM_SCAN", .fusion = anchor, .run = run_ssm_scan, .label = "ssm"},
    Kernel{.op = "RWKV_WKV6", .fusion = anchor, .run = run_rwkv_wkv6, .label = "wkv6"},
    Kernel{.op = "RWKV_WKV7", .fusion = anchor, .run = run_rwkv_wkv7, .label = "wkv7"},
    Kernel{.op = "GATED_LINEAR_ATTN",
           .fusion = anchor,
           .run = run_gated_linear_attention,
           .label = "linear_attention"},

    // The last source of CPY and of SET_ROWS is the destination, of which the result is a view.
    Kernel{.op = "CPY", .run = run_copy, .sources = 1, .label = "copy"},
    Kernel{.op = "CONT", .run = run_copy, .label = "copy"},
    Kernel{.op = "DUP", .run = run_copy, .label = "copy"},
    Kernel{.op = "GET_ROWS", .run = run_binary<get_rows>},
    Kernel{.op = "SET_ROWS", .run = run_binary<set_rows>, .sources = 2},
    Kernel{.op = "CONCAT",
           .run =
               [](const KernelCall& c) {
                   concat(c.machine, c.source(0), c.source(1), c.op.params[0], c.result());
               },
           .accepts = has_blocks,
           .label = "concatenate"},
    Kernel{.op = "ADD_ID",
           .run =
               [](const KernelCall& c) {
                   add_id(c.machine, c.source(0), c.source(1), c.source(2), c.result());
               }},

    Kernel{.op = "ADD", .fusion = epilogue, .run = run_binary<add>},
    Kernel{.op = "ADD1", .fusion = epilogue, .run = run_binary<add>},
    Kernel{.op = "MUL", .fusion = epilogue, .run = run_binary<mul>},
    Kernel{.op = "SWIGLU", .fusion = epilogue, .run = run_binary<swiglu>, .accepts = has_two_sources},
    Kernel{
        .op = "RMS_NORM",
        .fusion = epilogue,
        .run = [](const KernelCall& c) { rms_norm(c.machine, c.source(0), c.op.f32_param(0), c.result()); }},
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

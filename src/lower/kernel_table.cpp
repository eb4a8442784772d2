#include "lower/kernel_table.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"
#include "kernels/attention.h"
#include "kernels/delta_net.h"
#include "kernels/elementwise.h"
#include "kernels/product.h"
#include "kernels/rows.h"
#include "kernels/ssm.h"
#include "kernels/wkv.h"

namespace ggml_openvino::lower {
namespace {

/// The last sources are the weights, one for each result.
std::vector<kernels::Product> products(const Invocation& call) {
    std::vector<kernels::Product> all;
    all.reserve(call.results.size());
    std::size_t weights = call.sources.size() - call.results.size();
    for (const kernels::View& result : call.results) {
        all.push_back({.weights = call.source(weights++), .result = result});
    }
    return all;
}

void multiply(const Invocation& call) {
    kernels::multiply(call.machine, products(call), call.source(0));
}

void multiply_experts(const Invocation& call) {
    kernels::multiply_experts(call.machine, products(call), call.source(0), call.source(1));
}

void attend(const Invocation& call) {
    kernels::attend(call.machine, {.q = call.source(0),
                                   .k = call.source(1),
                                   .v = call.source(2),
                                   .mask = call.sources[3],
                                   .sinks = call.sources[4],
                                   .rows = call.sources[5],
                                   .scale = call.arguments[0],
                                   .max_bias = call.arguments[1],
                                   .softcap = call.arguments[2],
                                   .result = call.results[0]});
}

void delta_net(const Invocation& call) {
    kernels::scan(call.machine, {.q = call.source(0),
                                 .k = call.source(1),
                                 .v = call.source(2),
                                 .gate = call.source(3),
                                 .beta = call.source(4),
                                 .state = call.source(5),
                                 .newest_first = call.arguments[0] != 0,
                                 .result = call.results[0]});
}

void ssm(const Invocation& call) {
    kernels::scan_selective(call.machine, {.states = call.source(0),
                                           .x = call.source(1),
                                           .intervals = call.source(2),
                                           .rates = call.source(3),
                                           .b = call.source(4),
                                           .c = call.source(5),
                                           .ids = call.source(6),
                                           .result = call.results[0]});
}

kernels::Wkv wkv(const Invocation& call) {
    return {.q = call.source(0),
            .k = call.source(1),
            .v = call.source(2),
            .decay = call.source(3),
            .state = call.source(4),
            .result = call.results[0]};
}

void wkv6(const Invocation& call) {
    kernels::scan_wkv6(call.machine, wkv(call), call.source(5));
}

void wkv7(const Invocation& call) {
    kernels::scan_wkv7(call.machine, wkv(call), call.source(5), call.source(6));
}

void linear_attention(const Invocation& call) {
    kernels::scan_gated(call.machine, wkv(call), call.arguments[0]);
}

void copy(const Invocation& call) {
    kernels::copy(call.machine, call.source(0), call.results[0]);
}

void concatenate(const Invocation& call) {
    kernels::concatenate(call.machine, call.source(0), call.source(1), static_cast<int>(call.arguments[0]),
                         call.results[0]);
}

void get_rows(const Invocation& call) {
    kernels::get_rows(call.machine, call.source(0), call.source(1), call.results[0]);
}

void set_rows(const Invocation& call) {
    kernels::set_rows(call.machine, call.source(0), call.source(1), call.results[0]);
}

void add(const Invocation& call) {
    kernels::add(call.machine, call.source(0), call.source(1), call.results[0]);
}

void add_id(const Invocation& call) {
    kernels::add_id(call.machine, call.source(0), call.source(1), call.source(2), call.results[0]);
}

void mul(const Invocation& call) {
    kernels::mul(call.machine, call.source(0), call.source(1), call.results[0]);
}

void rms_norm(const Invocation& call) {
    kernels::rms_norm(call.machine, call.source(0), call.arguments[0], call.results[0]);
}

void swiglu(const Invocation& call) {
    kernels::swiglu(call.machine, call.source(0), call.source(1), call.results[0]);
}

void rotate(const Invocation& call) {
    const kernels::Pairs pairs{.first_channel = static_cast<std::int64_t>(call.arguments[0]),
                               .count = static_cast<std::int64_t>(call.arguments[1]),
                               .adjacent = call.arguments[2] != 0};
    kernels::rotate(call.machine, call.source(0), reinterpret_cast<const float*>(call.source(1).data), pairs,
                    call.results[0]);
}

constexpr std::array table{
    Kernel{.name = "multiply", .run = multiply, .heavy = true},
    Kernel{.name = "multiply_experts", .run = multiply_experts, .heavy = true},
    Kernel{.name = "attend", .run = attend, .heavy = true},
    Kernel{.name = "delta_net", .run = delta_net, .heavy = true},
    Kernel{.name = "ssm", .run = ssm, .heavy = true},
    Kernel{.name = "wkv6", .run = wkv6, .heavy = true},
    Kernel{.name = "wkv7", .run = wkv7, .heavy = true},
    Kernel{.name = "linear_attention", .run = linear_attention, .heavy = true},
    Kernel{.name = "copy", .run = copy},
    Kernel{.name = "concatenate", .run = concatenate},
    Kernel{.name = "get_rows", .run = get_rows},
    Kernel{.name = "set_rows", .run = set_rows},
    Kernel{.name = "add", .run = add},
    Kernel{.name = "add_id", .run = add_id},
    Kernel{.name = "mul", .run = mul},
    Kernel{.name = "rms_norm", .run = rms_norm},
    Kernel{.name = "swiglu", .run = swiglu},
    Kernel{.name = "rotate", .run = rotate},
};

}  // namespace

const kernels::View& Invocation::source(std::size_t index) const {
    const std::optional<kernels::View>& view = sources[index];
    if (!view) {
        throw Error("a kernel lacks its source {}", index);
    }
    return *view;
}

const Kernel& find_kernel(std::string_view name) {
    const auto* row = std::ranges::find(table, name, &Kernel::name);
    if (row == table.end()) {
        throw Error("there is no kernel named '{}'", name);
    }
    return *row;
}

}  // namespace ggml_openvino::lower

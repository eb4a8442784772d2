#include "lower/kernel_table.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/error.h"
#include "kernels/attention.h"
#include "kernels/delta_net.h"
#include "kernels/product.h"
#include "kernels/rows.h"

namespace ggml_openvino::lower {
namespace {

/// The last sources are the weights, one for each destination.
std::vector<kernels::Product> products(const Invocation& call) {
    std::vector<kernels::Product> all;
    all.reserve(call.destinations.size());
    std::size_t weights = call.sources.size() - call.destinations.size();
    for (const kernels::View& result : call.destinations) {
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
                                   .scale = call.arguments[0],
                                   .max_bias = call.arguments[1],
                                   .softcap = call.arguments[2],
                                   .result = call.destinations[0]});
}

void delta_net(const Invocation& call) {
    kernels::scan(call.machine, {.q = call.source(0),
                                 .k = call.source(1),
                                 .v = call.source(2),
                                 .gate = call.source(3),
                                 .beta = call.source(4),
                                 .state = call.source(5),
                                 .newest_first = call.arguments[0] != 0,
                                 .result = call.destinations[0]});
}

void copy(const Invocation& call) {
    kernels::copy(call.machine, call.source(0), call.destinations[0]);
}

void get_rows(const Invocation& call) {
    kernels::get_rows(call.machine, call.source(0), call.source(1), call.destinations[0]);
}

void set_rows(const Invocation& call) {
    kernels::set_rows(call.machine, call.source(0), call.source(1), call.destinations[0]);
}

using Row = std::pair<std::string_view, Kernel>;

constexpr std::array table{
    Row{"multiply", multiply}, Row{"multiply_experts", multiply_experts},
    Row{"attend", attend},     Row{"delta_net", delta_net},
    Row{"copy", copy},         Row{"get_rows", get_rows},
    Row{"set_rows", set_rows},
};

}  // namespace

const kernels::View& Invocation::source(std::size_t index) const {
    const std::optional<kernels::View>& view = sources[index];
    if (!view) {
        throw Error("a kernel lacks its source {}", index);
    }
    return *view;
}

Kernel find_kernel(std::string_view name) {
    const auto* row = std::ranges::find(table, name, &Row::first);
    if (row == table.end()) {
        throw Error("there is no kernel named '{}'", name);
    }
    return row->second;
}

}  // namespace ggml_openvino::lower

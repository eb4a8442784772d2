// The ops of recurrent layers. Their state comes and goes as ordinary tensors.

#include <limits>

#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Node;

/// A causal convolution of each channel over time, as the sum of a few shifted copies.
void ssm_conv(Lowering& l, const Node& node) {
    const auto taps = static_cast<std::int32_t>(l.assumptions().fix(graph::size(node.sources[1], 0)));
    const Value x = transpose(l.read(node.sources[0]), {0, 1, 3, 2});
    const std::vector<Value> weights =
        split(transpose(l.read(node.sources[1]), {0, 1, 3, 2}), 2, static_cast<std::size_t>(taps));
    const auto term = [&](std::int32_t tap) {
        const std::int32_t end = tap + 1 < taps ? tap + 1 - taps : std::numeric_limits<std::int32_t>::max();
        return slice(x, 2, integers({tap}), integers({end})) * weights[static_cast<std::size_t>(tap)];
    };
    Value sum = term(0);
    for (std::int32_t tap = 1; tap < taps; ++tap) {
        sum = sum + term(tap);
    }
    l.write(node.result, sum);
}

/// Hosts that give the number of snapshots as parameter 0 also want the newest first.
void gated_delta_net(Lowering& l, const Node& node) {
    const std::vector<Source> sources(node.sources.begin(), node.sources.begin() + 6);
    l.launch("delta_net", sources, {node.result}, {node.op.params[0] != 0 ? 1.0F : 0.0F});
}

using namespace types;

constexpr std::array table{
    Rule{.op = "SSM_CONV", .lower = ssm_conv, .sources = {f32, f32}},
    Rule{.op = "GATED_DELTA_NET",
         .lower = gated_delta_net,
         .sources = {f32, f32, f32, f32, f32, f32},
         .result = f32,
         .params = 1},
};

}  // namespace

std::span<const Rule> recurrent_rules() {
    return table;
}

}  // namespace ggml_openvino::lower

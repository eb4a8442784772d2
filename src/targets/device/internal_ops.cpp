// Most come from reading a model of one layer. GatherMatmul cannot be read, so it is caught as a plugin makes
// it.

#include "targets/device/internal_ops.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openvino/core/graph_util.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/grouped_matmul.hpp>
#include <openvino/op/parameter.hpp>
#include <openvino/runtime/core.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace ggml_openvino::device {
namespace {

using NodePointer = std::shared_ptr<ov::Node>;

/// Never destroyed, since the code of an op may belong to one of its plugins.
ov::Core& core() {
    static auto* const only = new ov::Core;
    only->get_versions("CPU");  // Loading that plugin teaches the reader the internal ops.
    return *only;
}

struct OneLayer {
    std::string_view type;
    std::string_view version;
    std::string_view content;  ///< Its attributes, as IR has them.
    std::vector<std::size_t> input_ranks;
    std::size_t outputs;
};

/// It is never freed, as it may be copied until the process ends.
const NodePointer& read(const OneLayer& layer) {
    const std::size_t own = layer.input_ranks.size();
    std::string layers;
    std::string inputs;
    std::string outputs;
    std::string edges;
    constexpr std::string_view edge = R"(<edge from-layer="{}" from-port="{}" to-layer="{}" to-port="{}"/>)";
    for (std::size_t i = 0; i < own; ++i) {
        layers += fmt::format(
            R"(<layer id="{0}" name="{0}" type="Parameter" version="opset1">)"
            R"(<data shape="{1}" element_type="f32"/><output><port id="0" precision="FP32"/></output></layer>)",
            i, fmt::join(std::string(layer.input_ranks[i], '?'), ","));
        inputs += fmt::format(R"(<port id="{}"/>)", i);
        edges += fmt::format(edge, i, 0, own, i);
    }
    for (std::size_t i = own; i < own + layer.outputs; ++i) {
        layers += fmt::format(
            R"(<layer id="{0}" name="{0}" type="Result" version="opset1"><input><port id="0"/></input></layer>)",
            i + 1);
        outputs += fmt::format(R"(<port id="{}" precision="FP32"/>)", i);
        edges += fmt::format(edge, own, i, i + 1, 0);
    }
    const std::string text = fmt::format(
        R"(<net name="op" version="11"><layers>{}<layer id="{}" name="op" type="{}" version="{}">{}<input>{}</input>)"
        R"(<output>{}</output></layer></layers><edges>{}</edges></net>)",
        layers, own, layer.type, layer.version, layer.content, inputs, outputs, edges);
    return *new NodePointer(
        core().read_model(text, ov::Tensor())->get_results().front()->get_input_node_shared_ptr(0));
}

/// An op that does nothing, and notes any GatherMatmul that turns up before it.
class Witness : public ov::op::Op {
public:
    OPENVINO_OP("Witness")

    Witness(const ov::Output<ov::Node>& x, NodePointer& seen) : Op({x}), seen_(seen) {
        constructor_validate_and_infer_types();
    }

    void validate_and_infer_types() override {
        set_output_type(0, get_input_element_type(0), get_input_partial_shape(0));
        ov::traverse_nodes({get_input_node_shared_ptr(0)}, [&](const NodePointer& node) {
            if (std::string_view(node->get_type_name()) == "GatherMatmul") {
                seen_ = node;
            }
        });
    }

    [[nodiscard]] NodePointer clone_with_new_inputs(const ov::OutputVector& inputs) const override {
        return std::make_shared<Witness>(inputs.at(0), seen_);
    }

private:
    NodePointer& seen_;
};

const NodePointer& catch_gather_matmul() {
    using namespace ov::op;
    const auto x = std::make_shared<v0::Parameter>(ov::element::f32, ov::PartialShape{2, -1, 32});
    const auto product =
        std::make_shared<v17::GroupedMatMul>(x, v0::Constant::create(ov::element::f32, {2, 32, 32}, {0.5}));
    NodePointer seen;
    core().query_model(std::make_shared<ov::Model>(std::make_shared<Witness>(product, seen)->outputs(),
                                                   ov::ParameterVector{x}),
                       "CPU");
    if (!seen) {
        throw Error("this OpenVINO has no GatherMatmul");
    }
    return *new NodePointer(seen);
}

}  // namespace

const ov::Node& gated_delta_net_op() {
    static const NodePointer& op =
        read({"GatedDeltaNet",
              "extension",
              R"(<data fuse_qk_l2norm="false" q_l2_norm_eps="0" k_l2_norm_eps="0"/>)",
              {4, 4, 4, 4, 3, 3},
              2});
    return *op;
}

const ov::Node& selective_scan_op() {
    static const NodePointer& op = read({"SelectiveSSM", "extension", "", {1, 3, 4, 4, 4, 4}, 2});
    return *op;
}

const ov::Node& gather_matmul_op() {
    static const NodePointer& op = catch_gather_matmul();
    return *op;
}

const ov::RTMap& precise_attribute() {
    static const NodePointer& op =
        read({"Relu", "opset1", R"(<rt_info><attribute name="precise" version="0"/></rt_info>)", {1}, 1});
    return op->get_rt_info();
}

}  // namespace ggml_openvino::device

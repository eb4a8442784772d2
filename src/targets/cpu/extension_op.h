#pragma once

// The one op that we add to OpenVINO. It carries a chain of fused kernels through compiling, exporting and
// importing, and hands them to the interpreter when OpenVINO runs the node.
//
// Its inputs are the argument block, the first kernel's input slots, and any control edges that it waits for.
// Its outputs are the last kernel's output slots, and a control edge if any kernel is ordered.

#include <openvino/op/op.hpp>

#include <memory>
#include <vector>

#include "targets/cpu/interpreter.h"

namespace ggml_openvino::cpu {

/// The type of the value that carries a tensor of this format.
ov::element::Type carrier_type(formats::Format format);

class ExtensionOp : public ov::op::Op {
public:
    OPENVINO_OP("Kernel", "ggml_openvino")

    ExtensionOp() = default;
    ExtensionOp(const ov::OutputVector& inputs, std::vector<FusedKernel> chain);

    [[nodiscard]] std::vector<FusedKernel> fused_kernels() const;

    void validate_and_infer_types() override;
    bool visit_attributes(ov::AttributeVisitor& visitor) override;
    [[nodiscard]] std::shared_ptr<ov::Node> clone_with_new_inputs(
        const ov::OutputVector& inputs) const override;
    [[nodiscard]] bool has_evaluate() const override { return true; }
    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override;

private:
    /// Shared, since OpenVINO clones an op with dynamic shapes in every run.
    std::shared_ptr<const std::vector<Interpreter>> chain_;
};

}  // namespace ggml_openvino::cpu

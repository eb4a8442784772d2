#pragma once

// The one op that we add to OpenVINO. It carries a fused kernel through compiling, exporting and importing,
// and hands it to the interpreter when OpenVINO runs the node.

#include <openvino/op/op.hpp>

#include <memory>

#include "targets/cpu/interpreter.h"

namespace ggml_openvino::cpu {

/// The type of the value that carries a tensor of this format.
ov::element::Type carrier_type(formats::Format format);

class ExtensionOp : public ov::op::Op {
public:
    OPENVINO_OP("Kernel", "ggml_openvino")

    ExtensionOp() = default;
    ExtensionOp(const ov::OutputVector& inputs, FusedKernel fused);

    [[nodiscard]] const FusedKernel& fused_kernel() const { return interpreter_->fused_kernel(); }

    void validate_and_infer_types() override;
    bool visit_attributes(ov::AttributeVisitor& visitor) override;
    [[nodiscard]] std::shared_ptr<ov::Node> clone_with_new_inputs(
        const ov::OutputVector& inputs) const override;
    [[nodiscard]] bool has_evaluate() const override { return true; }
    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override;

private:
    /// Shared, since OpenVINO clones an op with dynamic shapes in every run.
    std::shared_ptr<const Interpreter> interpreter_;
};

}  // namespace ggml_openvino::cpu

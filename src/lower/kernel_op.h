#pragma once

#include <openvino/op/op.hpp>

#include <memory>
#include <vector>

#include "lower/call.h"
#include "lower/kernel_table.h"

namespace ggml_openvino::lower {

/// The type of the value that carries a tensor of this format.
ov::element::Type carrier_type(kernels::Format format);

/// The extension op: runs a `Call` inside an OpenVINO model.
class KernelOp : public ov::op::Op {
public:
    OPENVINO_OP("Kernel", "ggml_openvino")

    KernelOp() = default;
    KernelOp(const ov::OutputVector& inputs, Call call);

    [[nodiscard]] const Call& call() const { return plan_->call; }

    void validate_and_infer_types() override;
    bool visit_attributes(ov::AttributeVisitor& visitor) override;
    [[nodiscard]] std::shared_ptr<ov::Node> clone_with_new_inputs(
        const ov::OutputVector& inputs) const override;
    [[nodiscard]] bool has_evaluate() const override { return true; }
    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override;

private:
    struct Plan {
        Call call;
        std::vector<const Kernel*> kernels;  ///< By step.
    };

    void set_call(Call call);

    /// Shared, since OpenVINO clones an op with dynamic shapes in every run.
    std::shared_ptr<const Plan> plan_;
};

}  // namespace ggml_openvino::lower

// A case that passes says nothing about a kernel unless the `cpu` target used the kernel for it.

#include <gtest/gtest.h>
#include <openvino/core/model.hpp>

#include <algorithm>
#include <vector>

#include "graph/capture.h"
#include "targets/cpu/builder.h"
#include "targets/cpu/extension_op.h"
#include "unit/lower/cases.h"

namespace ggml_openvino::cpu {
namespace {

bool uses_its_kernel(const lower::Case& example) {
    const rig::BuiltGraph built([&](rig::GraphBuilder& b) { b.output(example.build(b, 5)); });
    const graph::Capture capture = graph::capture(rig::ggml(), built.whole());
    graph::Assumptions assumptions(capture.graph, capture.geometry, {});
    CpuBuilder builder(capture.graph, assumptions);
    const auto is_it = [&](const Instruction& instruction) { return instruction.op.name == example.op; };
    const auto has_it = [&](const FusedKernel& fused) {
        return std::ranges::any_of(fused.instructions, is_it);
    };
    return std::ranges::any_of(lower::lower(capture.graph, assumptions, builder).model->get_ops(),
                               [&](const auto& node) {
                                   const auto op = ov::as_type_ptr<ExtensionOp>(node);
                                   return op && std::ranges::any_of(op->fused_kernels(), has_it);
                               });
}

TEST(KernelTable, EveryKernelHasACaseThatReachesIt) {
    const std::vector<lower::Case> cases = lower::all_cases();
    for (const Kernel& kernel : kernel_table()) {
        EXPECT_TRUE(std::ranges::any_of(cases, [&](const lower::Case& example) {
            return example.op == kernel.op && uses_its_kernel(example);
        })) << kernel.op;
    }
}

}  // namespace
}  // namespace ggml_openvino::cpu

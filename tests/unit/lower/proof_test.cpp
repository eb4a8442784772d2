// Each rule's example, in each form that the rule's cases have. A host whose ops are as we know them must
// pass every proof, or an untested one would lose ops for no reason.

#include <gtest/gtest.h>

#include "runtime/codebooks.h"
#include "runtime/prover.h"
#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

class Proofs : public testing::TestWithParam<Case> {};

TEST_P(Proofs, HoldOnATestedHost) {
    runtime::learn_codebooks(rig::ggml());
    static const Settings no_cache;
    static runtime::Prover prover(rig::ggml(), no_cache);
    rig::Builder b;
    const auto* node = reinterpret_cast<const host::Tensor*>(GetParam().build(b, 5));
    EXPECT_EQ(prover.prove(*node), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(, Proofs, testing::ValuesIn(all_cases()),
                         [](const auto& test) { return test.param.op + "_" + test.param.variant; });

}  // namespace
}  // namespace ggml_openvino::lower

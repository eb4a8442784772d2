// Each rule's example, in each form that the rule's cases have. A host whose ops are as we know them must
// pass every proof, or an untested one would lose ops for no reason.

#include <gtest/gtest.h>

#include <functional>
#include "backend/targets.h"
#include "formats/codebooks.h"
#include "runtime/proof/prover.h"
#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

class Proofs : public testing::TestWithParam<Case> {};

TEST_P(Proofs, HoldOnATestedHost) {
    formats::learn_codebooks(std::bind_front(&host::Host::find_dequantizer, &rig::ggml()));
    static const Settings no_cache;
    static runtime::Prover prover(rig::ggml(), no_cache, backend::open_proving_target);
    rig::GraphBuilder b;
    const auto* node = reinterpret_cast<const host::GgmlTensor*>(GetParam().build(b, 5));
    EXPECT_EQ(prover.prove(*node), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(, Proofs, testing::ValuesIn(all_cases()),
                         [](const auto& test) { return test.param.op + "_" + test.param.variant; });

}  // namespace
}  // namespace ggml_openvino::lower

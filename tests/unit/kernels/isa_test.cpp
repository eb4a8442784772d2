// The choice of instruction set, and how ONEDNN_MAX_CPU_ISA caps it.

#include "kernels/simd/isa.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>

namespace ggml_openvino::kernels {
namespace {

class BestIsa : public testing::Test {
protected:
    void SetUp() override {
        if (const char* value = std::getenv(variable)) {
            original_ = value;
        }
    }
    void TearDown() override { set_cap(original_ ? original_->c_str() : nullptr); }

    /// Expects the fastest instruction set of this CPU that is not above `limit`.
    static void expect_limit(const char* cap, Isa limit) {
        set_cap(cap);
        std::vector<Isa> allowed = available_isas();
        std::erase_if(allowed, [&](Isa isa) { return isa > limit; });
        EXPECT_EQ(name(best_isa()), name(std::ranges::max(allowed))) << (cap != nullptr ? cap : "unset");
    }

private:
    static constexpr const char* variable = "ONEDNN_MAX_CPU_ISA";

    static void set_cap(const char* cap) { cap != nullptr ? setenv(variable, cap, 1) : unsetenv(variable); }

    std::optional<std::string> original_;
};

TEST_F(BestIsa, IsTheFastestWithoutACap) {
    expect_limit(nullptr, Isa::avx512_vnni);
    for (const char* cap : {"", "ALL", "DEFAULT", "no such set"}) {
        expect_limit(cap, Isa::avx512_vnni);
    }
}

TEST_F(BestIsa, StaysWithinTheCap) {
    expect_limit("SSE41", Isa::reference);
    expect_limit("AVX", Isa::reference);
    expect_limit("AVX2", Isa::avx2);
    expect_limit("AVX2_VNNI", Isa::avx_vnni);
    expect_limit("AVX2_VNNI_2", Isa::avx_vnni);
    expect_limit("AVX512_CORE_VNNI", Isa::avx512_vnni);
    expect_limit("AVX512_CORE_AMX", Isa::avx512_vnni);
}

TEST_F(BestIsa, UsesNoVnniUnderPlainAvx512) {
    expect_limit("AVX512_CORE", Isa::avx2);
}

TEST_F(BestIsa, ReadsTheCapInAnyCase) {
    expect_limit("avx2", Isa::avx2);
    expect_limit("Avx2_Vnni", Isa::avx_vnni);
}

}  // namespace
}  // namespace ggml_openvino::kernels

// The comparison of llama-perplexity's saved logits.

#include "cli/logits.h"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "base/error.h"

namespace ggml_openvino::cli {
namespace {

template <typename Value>
std::string bytes(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

/// One position, over three tokens whose weights are 2 to these powers.
std::string file_of(std::uint16_t a, std::uint16_t b, std::uint16_t c, float minimum = -5) {
    return "_logits_" + bytes(std::array{2, 3, 1}) + bytes(std::array{7, 7}) +
           bytes(std::array{std::log(2.0F), minimum}) + bytes(std::array<std::uint16_t, 4>{a, b, c, 0});
}

TEST(Logits, DistanceIsKlDivergenceFromTheReference) {
    const Logits reference = parse_logits(file_of(1, 0, 0));
    EXPECT_EQ(compare(reference, reference).mean_kl, 0);
    EXPECT_EQ(compare(reference, reference).same_top, 1);

    const Distance distance = compare(reference, parse_logits(file_of(0, 2, 0)));
    EXPECT_NEAR(distance.mean_kl, 0.5 * std::log(3) + 0.25 * std::log(3.0 / 8) + 0.25 * std::log(1.5), 1e-6);
    EXPECT_EQ(distance.same_top, 0);
}

TEST(Logits, NanIsWithinNoLimit) {
    EXPECT_TRUE(
        std::isnan(compare(parse_logits(file_of(1, 0, 0)), parse_logits(file_of(1, 0, 0, NAN))).mean_kl));
}

TEST(Logits, AFileThatIsCutShortIsAnError) {
    const std::string whole = file_of(1, 0, 0);
    for (std::size_t size = 0; size < whole.size(); ++size) {
        EXPECT_THROW(parse_logits(whole.substr(0, size)), Error) << size;
    }
}

TEST(Vectors, DifferByHalfTheirRelativeSquaredError) {
    const Logits reference{{3, 4}, {1, 0}};
    const Distance distance = compare_vectors(reference, {{3, 4}, {1, 2}});
    EXPECT_THAT(distance, testing::FieldsAre(1, 2, 1));
    // A cosine would not see this.
    EXPECT_DOUBLE_EQ(compare_vectors({{3, 4}}, {{6, 8}}).mean_kl, 0.5);
    EXPECT_TRUE(is_constant({{1, 2}, {1, 2}}));
    EXPECT_FALSE(is_constant(reference));
}

}  // namespace
}  // namespace ggml_openvino::cli

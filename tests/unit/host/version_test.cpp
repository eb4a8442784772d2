// Which versions of ggml are refused, and which builds count as tested.

#include "host/version.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace ggml_openvino::host {
namespace {

using namespace testing;

void expect_refused(const char* version, const char* reason) {
    EXPECT_THAT([&] { check_version(version); }, ThrowsMessage<Error>(HasSubstr(reason)));
}

TEST(Version, IsComparedByNumberRatherThanByText) {
    for (const char* fit : {"0.10.0", "0.12.0-dev", "0.100.0", "1.0.0", "12.0.0"}) {
        EXPECT_NO_THROW(check_version(fit));
    }
    expect_refused("0.9.11", "too old");
    expect_refused("0.0.6000", "too old");
    EXPECT_FALSE(promises_skipped_experts("0.26.0"));
    EXPECT_TRUE(promises_skipped_experts("1.0.0"));
}

TEST(Version, AGgmlWithNoneIsAFork) {
    expect_refused(nullptr, "gives no version number");
    expect_refused("", "gives no version number");
    expect_refused("0.12", "gives no version number");
}

TEST(Version, OnlyTheCommitSaysThatAHostIsTested) {
    EXPECT_TRUE(is_tested("1.0.0", "f5e6915-dirty"));
    EXPECT_FALSE(is_tested("1.0.0", "0a1b2c3"));
    EXPECT_FALSE(is_tested("1.0.0", "unknown"));
    EXPECT_FALSE(is_tested("1.0.1", "f5e6915"));
}

}  // namespace
}  // namespace ggml_openvino::host

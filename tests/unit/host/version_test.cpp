#include "host/version.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace ggml_openvino::host {
namespace {

using namespace testing;

void expect_refused(const char* version, int api, const char* reason) {
    EXPECT_THAT([&] { check_version(version, api); }, ThrowsMessage<Error>(HasSubstr(reason))) << version;
}

TEST(Version, IsComparedByNumberRatherThanByText) {
    for (const char* known : {"0.10.0", "0.12.0-dev", "0.25.3"}) {
        EXPECT_NO_THROW(check_version(known, 2));
        EXPECT_EQ(caveat(known, 2), std::nullopt);
    }
    expect_refused("0.9.11", 2, "too old");
    expect_refused("0.0.6000", 2, "too old");
    expect_refused("0.12.0", 1, "too old");
}

TEST(Version, ALaterOneWithAKnownApiGetsAWarning) {
    EXPECT_NO_THROW(check_version("0.100.0", 3));
    EXPECT_THAT(caveat("0.100.0", 2), Optional(HasSubstr("0.100.0")));
    EXPECT_THAT(caveat("0.25.3", 3), Optional(HasSubstr("API 3")));
}

TEST(Version, WhatWeCannotKnowIsRefused) {
    expect_refused("0.30.0", 4, "newer than we know");
    expect_refused("1.0.0", 3, "newer than we know");
    expect_refused("", 2, "newer than we know");
    expect_refused("0.12", 2, "newer than we know");
}

}  // namespace
}  // namespace ggml_openvino::host

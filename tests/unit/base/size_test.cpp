// Sizes with units, read and printed.

#include "base/size.h"

#include "base/error.h"

#include <gmock/gmock.h>

namespace ggml_openvino {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Size, IsReadAsPeopleTypeIt) {
    for (const char* text : {"20G", "20g", "20 GiB", " 20gib ", "20Gi", "20480M", "21474836480", "20.0G"}) {
        EXPECT_EQ(parse_size(text), 20ULL << 30) << text;
    }
    EXPECT_EQ(parse_size("1.5K"), 1536);
    EXPECT_EQ(parse_size("2 GB"), 2'000'000'000);
    EXPECT_EQ(parse_size("7 B"), 7);
    EXPECT_EQ(parse_size("0"), 0);
}

TEST(Size, RefusesWhatIsNoSize) {
    for (const char* text :
         {"", "G", "-1G", "1,5G", "20 gigs", "1e3", "0x10", "nan", "inf", "1 2", "1.2.3"}) {
        EXPECT_THAT([&] { parse_size(text); }, ThrowsMessage<Error>(HasSubstr("is not a size"))) << text;
    }
}

TEST(Size, RefusesOverflow) {
    EXPECT_EQ(parse_size("16777215T"), 16777215ULL << 40);
    for (const char* text : {"16777216T", "18446744073709551616", "99999999999999999999999G"}) {
        EXPECT_THAT([&] { parse_size(text); }, ThrowsMessage<Error>(HasSubstr("too large"))) << text;
    }
}

TEST(Size, IsShownInTheLargestUnitThatFits) {
    EXPECT_EQ(format_size(1023), "1023 B");
    EXPECT_EQ(format_size(1536), "1.5 KiB");
    EXPECT_EQ(format_size(20ULL << 30), "20.0 GiB");
}

}  // namespace
}  // namespace ggml_openvino

// The byte format of an entry.

#include "store/entry.h"

#include "base/error.h"
#include "unit/store/fixture.h"

#include <random>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace ggml_openvino::store {
namespace {

std::string encoded(std::string_view manifest = "guards", std::string_view blob = "code") {
    return text_of(encode_front(key_of("g"), contents_of(manifest, blob))).append(blob);
}

std::optional<Fault> fault_of(std::string_view file) {
    try {
        parse_entry(bytes_of(file));
        return std::nullopt;
    } catch (const BadEntry& bad) {
        return bad.fault();
    }
}

TEST(Entry, ComesBackAsItWent) {
    for (const std::string& manifest : {std::string(), std::string(100'000, 'm')}) {
        for (const std::string_view blob : {"", "code"}) {
            const std::string file = encoded(manifest, blob);
            const Head head = parse_entry(bytes_of(file));
            EXPECT_EQ(head.key, key_of("g"));
            EXPECT_EQ(head.description, "a model");
            EXPECT_EQ(head.compile_time, 1500ms);
            EXPECT_EQ(text_of(head.manifest.in(bytes_of(file))), manifest);
            EXPECT_EQ(text_of(head.blob.in(bytes_of(file))), blob);
            EXPECT_EQ(head.blob.offset % 4096, 0);
        }
    }
}

TEST(Entry, FollowsTheDocumentedGrammar) {
    const auto raw = [](auto value) { return text_of(std::as_bytes(std::span(&value, 1))); };
    const auto text = [&](const std::string& value) { return raw(std::uint32_t(value.size())) + value; };
    const auto digest = [&](const std::string& value) {
        return raw(Digest::of(bytes_of(value)).high) + raw(Digest::of(bytes_of(value)).low);
    };
    const std::string fields = raw(6ULL) + digest("guards") + raw(4ULL) + digest("code") + raw(1500ULL) +
                               text("a model") + raw(2U) + text("OpenVINO version") + text("2026.4.1") +
                               text("graph") + text("g");
    std::string file = "GGMLOV\r\n" + raw(1U) + raw(std::uint32_t(fields.size() + 32)) + fields;
    file += digest(file) + "guards";
    file.resize(4096);
    EXPECT_EQ(encoded(), file + "code");
}

TEST(Entry, EveryFlippedBitIsNoticed) {
    std::string file = encoded();
    for (char& byte : file) {
        for (int bit = 0; bit < 8; ++bit) {
            const char original = std::exchange(byte, static_cast<char>(byte ^ (1 << bit)));
            ASSERT_THAT(fault_of(file), testing::Optional(testing::Ne(Fault::other_format)))
                << &byte - file.data();
            byte = original;
        }
    }
}

TEST(Entry, EveryPrefixIsTruncated) {
    const std::string file = encoded();
    for (std::size_t size = 0; size < file.size(); ++size) {
        ASSERT_EQ(fault_of(file.substr(0, size)), Fault::truncated) << size;
    }
}

TEST(Entry, FaultsAreToldApart) {
    EXPECT_EQ(fault_of(encoded() + "more"), Fault::damaged);
    EXPECT_EQ(fault_of("GGUF"), Fault::foreign);
    EXPECT_EQ(fault_of(with_format(encoded(), entry_format + 1)), Fault::other_format);
}

TEST(Entry, AnOversizedHeadIsNotEncoded) {
    EXPECT_THROW(encode_front(key_of(std::string(max_head_size, 'g')), {}), Error);
}

TEST(Entry, SurvivesSeededMutations) {
    const std::string valid = encoded();
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
    for (int round = 0; round < 10'000; ++round) {
        std::vector<std::uint8_t> file(valid.begin(), valid.end());
        for (auto edits = random() % 4; edits > 0; --edits) {
            const std::size_t at = random() % 160;
            std::fill_n(&file[at], 1 + random() % 8, random() % 2 == 0 ? 0xff : random() % 8);
        }
        file.resize(random() % 4 == 0 ? random() % (2 * file.size()) : file.size());
        LLVMFuzzerTestOneInput(file.data(), file.size());
    }
}

}  // namespace
}  // namespace ggml_openvino::store

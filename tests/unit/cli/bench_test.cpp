// What `bench` makes of given samples, and the text that it and `ollama install` write for others to read.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/bench_report.h"
#include "cli/privacy.h"
#include "cli/quoting.h"

namespace ggml_openvino::cli {
namespace {

using testing::HasSubstr;

Report against_ggml(std::vector<Contender> with) {
    return summarize({.model = "m.gguf",
                      .flags = {},
                      .command = {"llama-server", "-m", "my m.gguf"},
                      .size = {100, 10},
                      .without = {"CPU", {{100, 10, 1}, {50, 5, 2}, {100, 10, 1}}},
                      .with = std::move(with)});
}

Contender times(const char* device, double prompt, double generation) {
    const Speed usual{100 * prompt, 10 * generation, 0.5};
    return {device, {usual, {50 * prompt, 5 * generation, 1}, usual}};
}

TEST(Bench, RecommendsTheDeviceWithTheShortestRequest) {
    const Report report =
        against_ggml({times("CPU", 2, 2), times("GPU", 10, 1), {.device = "NPU", .failure = "no"}});
    EXPECT_EQ(report.json["with"][0]["ratios"],
              Json({{"prompt", 2.0}, {"generation", 2.0}, {"first_token", 2.0}, {"request", 2.0}}));
    EXPECT_THAT(report.text, HasSubstr("ggml-openvino run --device CPU -- llama-server -m 'my m.gguf'\n"));
    EXPECT_THAT(report.text, HasSubstr("Warning: on NPU, no\n"));
    EXPECT_TRUE(report.passed);
}

TEST(Bench, DoesNotRecommendALossOrNoise) {
    EXPECT_THAT(against_ggml({times("CPU", 2, 0.5)}).text, HasSubstr("do without the plug-in"));
    const Report even = against_ggml({times("CPU", 1.05, 1.05)});
    EXPECT_THAT(even.text, HasSubstr("no clear difference"));
    EXPECT_EQ(even.json["recommendation"]["device"], nullptr);
}

TEST(Bench, ReadsTheHostsSimdFromItsLog) {
    EXPECT_FALSE(
        lacks_avx2("system_info: n_threads = 2 | CPU : SSE3 = 1 | AVX = 1 | AVX2 = 1 | FMA = 1 |\n"));
    EXPECT_TRUE(lacks_avx2("system_info: n_threads = 2 | CPU : LLAMAFILE = 1 |\n AVX2 = 1"));
    EXPECT_FALSE(lacks_avx2("a log of another form"));
}

TEST(Privacy, OnlyTheNamesOfFilesStay) {
    EXPECT_EQ(without_folders("-m '/srv/A B/x/m.gguf', /srv/A B: 1 t/s", {"/srv/A B"}),
              "-m '.../m.gguf', ...: 1 t/s");
    EXPECT_EQ(without_folders("X=/u/v/w.so ~/u/v ../u/v jo/m.gguf jo", {"jo", "/", "", "."}),
              "X=.../w.so .../v .../v .../m.gguf jo");
    EXPECT_EQ(without_folders("-hf org/model 2026.5-releases/2026/5 a / b", {}),
              "-hf org/model 2026.5-releases/2026/5 a / b");
}

TEST(Quoting, TextStaysText) {
    EXPECT_EQ(shell_line({"a/b.c", "", "it's", "$x", "~"}), R"(a/b.c '' 'it'\''s' '$x' '~')");
    EXPECT_EQ(systemd_variable("A", "50% \"b\"\\\n"), R"(Environment="A=50%% \x22b\x22\x5c\x0a")");
    EXPECT_EQ(markdown_block("a\n````\n"), "`````text\na\n````\n`````\n");
}

}  // namespace
}  // namespace ggml_openvino::cli

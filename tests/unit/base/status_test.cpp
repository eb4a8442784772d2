// The line that announces slow work, and the name by which it and the cache know a model.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <thread>

#include "base/gguf.h"
#include "base/status_line.h"

namespace ggml_openvino {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

TEST(DelayedStatus, OnlySlowWorkAnnouncesItself) {
    const Settings settings;
    testing::internal::CaptureStderr();
    {
        const DelayedStatus quick(settings, 1h, "quick");
        const DelayedStatus slow(settings, 1ms, "slow");
        std::this_thread::sleep_for(500ms);
    }
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "ggml-openvino: slow\n");
}

TEST(GgufLabel, ABlobGoesByTheNameInsideIfItHasOne) {
    const auto number = [](char value, std::size_t size) { return value + std::string(size - 1, '\0'); };
    const auto text = [&](const std::string& bytes) {
        return number(static_cast<char>(bytes.size()), 8) + bytes;
    };
    const std::string whole = "GGUF" + number(3, 4) + number(0, 8) + number(2, 8) + text("tags") +
                              number(9, 4) + number(8, 4) + number(1, 8) + text("tag") +
                              text("general.name") + number(8, 4) + text("Tiny\n1");
    const std::string name = "sha256-0123456789abcdef";
    const std::filesystem::path file = testing::TempDir() + name;
    for (std::size_t size = 0; size <= whole.size(); ++size) {
        std::ofstream(file) << whole.substr(0, size);
        EXPECT_EQ(gguf_label(file), size < 4              ? ""s
                                    : size < whole.size() ? name
                                                          : "Tiny?1 (sha256-0123456789ab)");
    }
    std::filesystem::remove(file);
}

}  // namespace
}  // namespace ggml_openvino

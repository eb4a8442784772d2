#pragma once

// A folder that stands for the root of the file system, in which a test lays out /proc and /sys.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "os/directory.h"

namespace ggml_openvino::os {

class FakeRoot : public testing::Test {
protected:
    void TearDown() override { std::filesystem::remove_all(root); }

    void write(const std::filesystem::path& file, const std::string& text) const {
        std::filesystem::create_directories((root / file).parent_path());
        std::ofstream(root / file) << text;
    }

    std::filesystem::path root =
        create_temporary_directory(std::filesystem::temp_directory_path() / "ggml-openvino-");
};

}  // namespace ggml_openvino::os

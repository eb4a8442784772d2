#pragma once

// A store in a folder of the test's own, and entries to put in it.

#include "store/store.h"
#include "unit/base/captured_log.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <array>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

namespace ggml_openvino::store {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

inline std::span<const std::byte> bytes_of(std::string_view text) {
    return std::as_bytes(std::span(text));
}

inline std::string text_of(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::string read_file(const fs::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

inline void write_file(const fs::path& path, std::string_view text) {
    std::ofstream(path) << text;
}

inline Key key_of(const std::string& graph, const std::string& version = "2026.4.1") {
    return {{{"OpenVINO version", version}, {"graph", graph}}};
}

inline Contents contents_of(std::string_view manifest, std::string_view blob) {
    return {"a model", 1500ms, bytes_of(manifest), bytes_of(blob)};
}

/// The entry as a release with that format would have framed it.
inline std::string with_format(std::string entry, std::uint32_t format) {
    std::uint32_t head_size = 0;
    std::memcpy(&entry[8], &format, sizeof format);
    std::memcpy(&head_size, &entry[12], sizeof head_size);
    const Digest checksum = Digest::of(bytes_of(entry).first(head_size - sizeof(Digest)));
    std::memcpy(&entry[head_size - sizeof checksum], &checksum, sizeof checksum);
    return entry;
}

/// Makes it so that the file was written and last used that long ago.
inline void backdate(const fs::path& path, std::chrono::seconds age) {
    const timespec then = {std::time(nullptr) - age.count(), 0};
    ASSERT_EQ(::utimensat(AT_FDCWD, path.c_str(), std::array{then, then}.data(), 0), 0);
}

/// A store in a folder that does not exist yet.
class StoreFixture : public testing::Test, protected CapturedLog {
protected:
    static constexpr std::uint64_t small_entry_size = blob_alignment + 4;

    StoreFixture() { ::umask(022); }

    void TearDown() override {
        ::chmod(folder.c_str(), 0700);
        fs::remove_all(root);
    }

    /// Throws if it was not written.
    fs::path put(const std::string& graph, std::string_view manifest = "guards",
                 std::string_view blob = "code") {
        return store.write(key_of(graph), contents_of(manifest, blob)).value();
    }

    [[nodiscard]] bool hits(const std::string& graph) const {
        return !store.find(key_of(graph)).entries.empty();
    }

    [[nodiscard]] std::set<fs::path> files() const {
        return {fs::directory_iterator(folder), fs::directory_iterator()};
    }

    fs::path root = ::mkdtemp((fs::temp_directory_path() / "ggml-openvino-XXXXXX").string().data());
    fs::path folder = root / "cache/models";
    Store store{folder, std::uint64_t{1} << 30};
};

}  // namespace ggml_openvino::store

// gguf  = "GGUF" version:u32 tensors:u64 count:u64 pair*count ...
// pair  = text type:u32 value
// text  = length:u64 byte*length
// value = a number of its type's size | text, for type 8 | type:u32 count:u64 value*count, for type 9

#include "base/gguf.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>

#include "base/text.h"

namespace ggml_openvino {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t text_type = 8;
constexpr std::uint32_t array_type = 9;
constexpr std::array<int, 13> number_sizes{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

/// The name comes before the vocabulary, so the search for it gives up after this many values.
constexpr int max_values = 4096;
constexpr std::uint64_t max_text_size = 120;

class GgufHeader {
public:
    explicit GgufHeader(const fs::path& file) : stream_(file, std::ios::binary) {}

    bool has_magic() { return read<std::array<char, 4>>() == std::array{'G', 'G', 'U', 'F'}; }

    /// Empty if there is none.
    std::string general_name() {
        stream_.seekg(16);
        for (auto count = read<std::uint64_t>(); count > 0 && stream_; --count) {
            const std::string key = text();
            const auto type = read<std::uint32_t>();
            if (key == "general.name" && type == text_type) {
                return text();
            }
            if (type != array_type) {
                skip(type);
                continue;
            }
            const auto item_type = read<std::uint32_t>();
            for (auto items = read<std::uint64_t>(); items > 0 && stream_; --items) {
                skip(item_type);
            }
        }
        return {};
    }

private:
    template <typename T>
    T read() {
        T value{};
        stream_.read(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }

    /// Its start, if it is long.
    std::string text() {
        const auto size = std::min<std::uint64_t>(read<std::uint64_t>(), std::uint64_t{1} << 40);
        std::string start(std::min(size, max_text_size), '\0');
        stream_.read(start.data(), std::ssize(start));
        if (size > start.size()) {
            stream_.seekg(static_cast<std::streamoff>(size - start.size()), std::ios::cur);
        }
        return stream_ ? start : std::string();
    }

    void skip(std::uint32_t type) {
        if (++values_ > max_values || type == array_type || type >= number_sizes.size()) {
            stream_.setstate(std::ios::failbit);
        } else if (type == text_type) {
            text();
        } else {
            stream_.ignore(number_sizes.at(type));
        }
    }

    std::ifstream stream_;
    int values_ = 0;
};

}  // namespace

bool is_gguf(const fs::path& file) {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) && GgufHeader(file).has_magic();
}

std::string gguf_label(const fs::path& file) {
    const std::string name = file.filename();
    if (lower_case(name).ends_with(".gguf")) {
        return printable(name);
    }
    if (!is_gguf(file)) {
        return {};
    }
    constexpr std::size_t short_hash = 19;
    const std::string inner = GgufHeader(file).general_name();
    const bool is_hash = name.find_first_not_of("0123456789abcdef-sh") == std::string::npos;
    return printable(
        inner.empty() ? name : fmt::format("{} ({})", inner, is_hash ? name.substr(0, short_hash) : name));
}

}  // namespace ggml_openvino

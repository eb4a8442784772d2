#pragma once

// An entry of the model cache as bytes: writing its head, and parsing and checking all of it. docs/cache.md
// gives the format.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/digest.h"
#include "store/key.h"

namespace ggml_openvino::store {

inline constexpr std::uint32_t entry_format = 1;
inline constexpr std::size_t max_head_size = 16384;
inline constexpr std::size_t blob_alignment = 4096;

/// What an entry holds for its key. The store does not look inside the manifest or the blob.
struct Contents {
    std::string description;  ///< One line, for `cache list`.
    std::chrono::milliseconds compile_time{};
    std::span<const std::byte> manifest;
    std::span<const std::byte> blob;
    std::string model{};  ///< What it was made for, if that is known. Only a label: any model may use it.
};

/// A verified entry. Its spans last as long as any copy of `memory`, and the blob is page-aligned.
struct Entry : Contents {
    std::filesystem::path path;
    Digest blob_digest;
    std::shared_ptr<const void> memory;
};

/// The start of an entry: all that it takes to list the entry or to explain a miss.
struct Head {
    struct Section {
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
        Digest digest;

        [[nodiscard]] std::span<const std::byte> in(std::span<const std::byte> file) const {
            return file.subspan(offset, size);
        }
    };

    Key key;
    std::string description;
    std::string model;
    std::chrono::milliseconds compile_time{};
    Section manifest;
    Section blob;
};

enum class Fault : std::uint8_t { damaged, truncated, foreign, other_format, unreadable };

/// A file that is no usable entry. Its text goes on from the file's name: "is truncated: ...".
class BadEntry : public std::runtime_error {
public:
    BadEntry(Fault fault, const std::string& text) : std::runtime_error(text), fault_(fault) {}

    [[nodiscard]] Fault fault() const { return fault_; }

private:
    Fault fault_;
};

/// All of an entry that comes before its blob. Throws Error if the key and description overflow the head.
std::vector<std::byte> encode_front(const Key& key, const Contents& contents);

/// Checks and reads the head, from at least the first `max_head_size` bytes of a file. Throws BadEntry.
Head parse_head(std::span<const std::byte> start, std::uint64_t file_size);

/// Looks at a manifest, and says whether its blob is of any use.
using Wanted = std::function<bool(std::span<const std::byte> manifest)>;

/// Checks every byte of a whole file that comes before the blob. Throws BadEntry.
Head parse_front(std::span<const std::byte> file);

/// Checks the rest, which may be gigabytes. Throws BadEntry.
void check_blob(const Head& head, std::span<const std::byte> file);

/// Both of the above.
inline Head parse_entry(std::span<const std::byte> file) {
    Head head = parse_front(file);
    check_blob(head, file);
    return head;
}

}  // namespace ggml_openvino::store

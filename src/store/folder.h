#pragma once

// The files of the model cache: which are ours, and who may have written them.

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "os/directory.h"
#include "store/entry.h"

namespace ggml_openvino::store {

/// A regular file with a name of ours. Nothing else in the folder is ever listed, opened or removed.
struct EntryFile {
    std::string name;
    std::uint64_t size = 0;
    std::chrono::system_clock::time_point written;
    std::chrono::system_clock::time_point used;
};

/// The tail of `entries` that must go for the rest to fit in `max_size`.
std::span<const EntryFile> excess(std::span<const EntryFile> entries, std::uint64_t max_size);

/// Starts with the key's digest in hex.
std::string entry_name(const Key& key, const Digest& manifest);

/// The cache's folder, open and found safe. Failures throw Error, except that a file that is no usable entry
/// throws BadEntry.
class Folder {
public:
    /// Nothing if the folder is missing.
    static std::optional<Folder> open(const std::filesystem::path& path);
    static Folder create(const std::filesystem::path& path);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    [[nodiscard]] std::optional<EntryFile> file(const std::string& name) const;

    /// Most recently used first.
    [[nodiscard]] std::vector<EntryFile> entries(std::string_view prefix = "") const;

    /// Temporary files whose writers have died.
    [[nodiscard]] std::vector<EntryFile> leftovers() const;

    [[nodiscard]] Head read_head(const std::string& name) const;
    [[nodiscard]] Entry read(const std::string& name) const;

    /// The same, but an entry that is not wanted has its blob left unread.
    [[nodiscard]] std::optional<Entry> read_if(const std::string& name, const Wanted& wanted) const;

    /// A new temporary file for the entry of this name, and what it is called. While open, it is no leftover.
    [[nodiscard]] std::pair<os::File, std::string> open_temporary(const std::string& name) const;

    /// In one step. False if there is no such file.
    [[nodiscard]] bool rename(const std::string& from, const std::string& to) const;

    /// Does nothing in a read-only folder.
    void mark_used(const std::string& name) const;

    void remove(const std::string& name) const;

    /// Empty if the folder allows none.
    [[nodiscard]] os::File open_lock_file() const;
    void remove_lock_file() const;

    /// Empty if it cannot be had. It is made only to be written.
    [[nodiscard]] os::File open_statistics_file(bool to_write) const;
    void remove_statistics_file() const;

private:
    Folder(std::filesystem::path path, os::Directory folder)
        : path_(std::move(path)), folder_(std::move(folder)) {}

    [[nodiscard]] std::vector<EntryFile> files(std::string_view prefix, std::string_view suffix) const;

    std::filesystem::path path_;
    os::Directory folder_;
};

}  // namespace ggml_openvino::store

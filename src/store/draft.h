#pragma once

// A draft is an entry on its way. Its blob is written first, straight to where it will stay, so storing an
// entry takes no more room than the entry has. It appears under its name whole, or not at all.

#include <cstdint>
#include <span>
#include <string>

#include "store/folder.h"

namespace ggml_openvino::store {

/// Failures throw Error. Unless it was published, the file goes with the draft.
class Draft {
public:
    /// The blob of `contents` does not matter.
    Draft(Folder folder, const Key& key, const Contents& contents);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    [[nodiscard]] const Folder& folder() const { return folder_; }
    [[nodiscard]] const std::string& name() const { return name_; }

    // Where the blob goes.
    [[nodiscard]] const os::File& file() const { return file_; }
    [[nodiscard]] std::uint64_t blob_offset() const { return blob_offset_; }

    void write(std::uint64_t offset, std::span<const std::byte> bytes) const;

    /// Adds all that comes before the blob, and gives the file its name. False if another writer has taken
    /// the file for a leftover, as it may before the file is marked, or on a file system without locks.
    [[nodiscard]] bool publish(std::span<const std::byte> front) const;

private:
    Folder folder_;
    std::string name_;
    std::uint64_t blob_offset_;
    os::File file_;
    std::string temporary_name_;
};

}  // namespace ggml_openvino::store

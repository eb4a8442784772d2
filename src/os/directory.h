#pragma once

// An open directory. Every access goes through the handle that was opened and follows no links, so what was
// checked once cannot be swapped for something else. A call that fails throws std::system_error.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "os/file.h"

namespace ggml_openvino::os {

class Directory {
public:
    enum class Mode : std::uint8_t {
        read,    ///< Does not count as a touch.
        create,  ///< To write a new file, which all who can enter the directory may read.
        lock,    ///< To lock a private file, which is made if it is missing.
    };

    /// Nothing if it is missing.
    static std::optional<Directory> open(const std::filesystem::path& path);

    [[nodiscard]] FileStatus status() const { return self_.status(); }

    /// Nothing if there is no such file.
    [[nodiscard]] std::optional<FileStatus> status_of(const std::string& name) const;

    [[nodiscard]] std::vector<std::string> names() const;

    [[nodiscard]] File open_file(const std::string& name, Mode mode) const;

    /// Replaces any file of the new name in one step.
    void rename(const std::string& from, const std::string& to) const;

    /// Returns its failure. A missing file is none.
    [[nodiscard]] std::error_code remove(const std::string& name) const;

    /// Sets `FileStatus::touched` to now. Does nothing in a read-only directory.
    void touch(const std::string& name) const;

private:
    explicit Directory(File self) : self_(std::move(self)) {}

    File self_;
};

/// Makes all of the path that is missing, for this user alone. Throws std::filesystem::filesystem_error with
/// the part that could not be made.
void create_private_directories(const std::filesystem::path& path);

/// Makes a directory for this user alone, with a new name that starts with `prefix`.
std::filesystem::path create_temporary_directory(const std::filesystem::path& prefix);

}  // namespace ggml_openvino::os

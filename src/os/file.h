#pragma once

// Open files. A call that fails throws std::system_error, unless it says otherwise.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <utility>

namespace ggml_openvino::os {

struct FileStatus {
    bool is_regular = false;
    std::uint64_t size = 0;
    std::chrono::system_clock::time_point written;
    std::chrono::system_clock::time_point touched;  ///< By `Directory::touch`, or else when it was made.
    std::uint32_t owner = 0;
    std::uint32_t permissions = 0;
    bool has_foreign_owner = false;  ///< It belongs to neither this user nor the administrator.
    bool others_may_write = false;
};

enum class LockResult : std::uint8_t { taken, busy, unsupported };

/// Owns a handle, unless it is false. Its locks belong to the open file and not to the process: threads
/// exclude each other too, and the system frees the locks of a holder that dies.
class File {
public:
    using Handle = int;

    explicit File(Handle handle = -1) : handle_(handle) {}
    File(File&& other) noexcept : handle_(other.release()) {}
    File& operator=(File&& other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~File();

    /// An empty private file with no name, which goes when it is closed.
    static File temporary_in(const std::filesystem::path& folder);

    /// Makes the file, or empties it.
    static File rewrite(const std::filesystem::path& path);

    /// Claims a path among all processes that call this, for as long as the result is open. Nothing if
    /// another has it. It makes no file, and succeeds where the folder is missing or has no locks.
    static std::optional<File> claim(const std::filesystem::path& path);

    explicit operator bool() const { return handle_ >= 0; }
    [[nodiscard]] Handle handle() const { return handle_; }
    Handle release() { return std::exchange(handle_, -1); }

    [[nodiscard]] FileStatus status() const;

    /// Fills `bytes` from the start of the file, and returns how many there were.
    [[nodiscard]] std::size_t read(std::span<std::byte> bytes) const;

    void write(std::uint64_t offset, std::span<const std::byte> bytes) const;

    // Locks on single bytes, which need not exist.
    [[nodiscard]] LockResult try_lock_byte(std::uint64_t byte) const;
    void unlock_bytes() const noexcept;

    // A mark that lasts while the file is open, where the file system has locks.
    void mark_in_use() const;
    [[nodiscard]] bool is_in_use() const;

private:
    Handle handle_;
};

// What this user may do.
bool may_read_and_write(const std::filesystem::path& file);
bool may_create_in(const std::filesystem::path& folder);

}  // namespace ggml_openvino::os

// <key>-<variant>.ovcache      an entry; 32 and 16 hex digits
// <key>-<random>.ovcache.tmp   an entry on its way, locked by its writer
// ovcache.lock                 empty; a byte of it is locked for each key that is being compiled
// ovcache.stats                hits, misses and the time saved; see statistics.cpp

#include "store/folder.h"

#include <algorithm>
#include <limits>
#include <random>
#include <system_error>

#include "base/error.h"
#include "os/mapped_file.h"

namespace ggml_openvino::store {
namespace {

namespace fs = std::filesystem;
using Mode = os::Directory::Mode;

constexpr std::size_t key_digits = 32;
constexpr std::size_t stem_size = key_digits + 1 + 16;
constexpr std::string_view entry_suffix = ".ovcache";
constexpr std::string_view temporary_suffix = ".ovcache.tmp";
constexpr const char* lock_name = "ovcache.lock";
constexpr const char* statistics_name = "ovcache.stats";

bool is_our_name(std::string_view name, std::string_view suffix) {
    const auto is_hex = [](std::string_view digits) {
        return digits.find_first_not_of("0123456789abcdef") == std::string_view::npos;
    };
    return name.size() == stem_size + suffix.size() && name.ends_with(suffix) && name[key_digits] == '-' &&
           is_hex(name.substr(0, key_digits)) && is_hex(name.substr(key_digits + 1, 16));
}

[[noreturn]] void fail(std::string_view action, const fs::path& path, const std::error_code& error) {
    throw Error("cannot {} {}: {}", action, path.string(), error.message());
}

/// Does the work, and says what it was for if the system refuses it.
template <typename Work>
auto attempt(std::string_view action, const fs::path& path, const Work& work) try {
    return work();
} catch (const std::system_error& error) {
    fail(action, path, error.code());
}

/// A blob is code, so only this user and root may have had a hand in it. Says who else could have.
std::optional<std::string> exposure(const os::FileStatus& status) {
    if (status.has_foreign_owner) {
        return fmt::format("it belongs to another user ({})", status.owner);
    }
    if (status.others_may_write) {
        return fmt::format("other users can write to it (mode {:o})", status.permissions);
    }
    return std::nullopt;
}

/// Up to `limit` bytes of an entry's file, and its full size.
std::pair<os::MappedFile, std::uint64_t> load(const os::Directory& folder, const std::string& name,
                                              std::uint64_t limit) try {
    const os::File file = folder.open_file(name, Mode::read);
    const os::FileStatus status = file.status();
    if (const std::optional<std::string> reason = exposure(status)) {
        throw BadEntry(Fault::foreign, fmt::format("is foreign: {}", *reason));
    }
    return {os::MappedFile::of(file, std::min(status.size, limit)), status.size};
} catch (const std::system_error& error) {
    throw BadEntry(Fault::unreadable, fmt::format("cannot be read: {}", error.code().message()));
}

Head named(const std::string& name, Head head) {
    if (name != entry_name(head.key, head.manifest.digest)) {
        throw BadEntry(Fault::foreign, "is foreign: it was written under another name");
    }
    return head;
}

}  // namespace

std::span<const EntryFile> excess(std::span<const EntryFile> entries, std::uint64_t max_size) {
    while (!entries.empty() && entries.front().size <= max_size) {
        max_size -= entries.front().size;
        entries = entries.subspan(1);
    }
    return entries;
}

std::string entry_name(const Key& key, const Digest& manifest) {
    return fmt::format("{}-{:016x}{}", key.digest().hex(), manifest.high, entry_suffix);
}

std::optional<Folder> Folder::open(const fs::path& path) {
    std::optional<os::Directory> folder = attempt("open", path, [&] { return os::Directory::open(path); });
    if (!folder) {
        return std::nullopt;
    }
    if (const std::optional<std::string> reason =
            exposure(attempt("open", path, [&] { return folder->status(); }))) {
        throw Error(
            "the folder {} is refused, since entries are code and {}; use a folder of your own, with mode "
            "700",
            path.string(), *reason);
    }
    return Folder(path, std::move(*folder));
}

Folder Folder::create(const fs::path& path) {
    try {
        os::create_private_directories(path);
    } catch (const fs::filesystem_error& error) {
        fail("create", error.path1(), error.code());
    }
    std::optional<Folder> folder = open(path);
    if (!folder) {
        fail("open", path, std::make_error_code(std::errc::no_such_file_or_directory));
    }
    return std::move(*folder);
}

std::vector<EntryFile> Folder::entries(std::string_view prefix) const {
    std::vector<EntryFile> found = files(prefix, entry_suffix);
    std::ranges::sort(found, std::greater(),
                      [](const EntryFile& entry) { return std::tie(entry.used, entry.name); });
    return found;
}

std::vector<EntryFile> Folder::leftovers() const {
    std::vector<EntryFile> found = files("", temporary_suffix);
    std::erase_if(found, [&](const EntryFile& temporary) {
        try {
            return folder_.open_file(temporary.name, Mode::read).is_in_use();
        } catch (const std::system_error&) {
            return false;
        }
    });
    return found;
}

Head Folder::read_head(const std::string& name) const {
    const auto [mapped, size] = load(folder_, name, max_head_size);
    return named(name, parse_head(mapped.bytes, size));
}

Entry Folder::read(const std::string& name) const {
    return *read_if(name, [](auto /*manifest*/) { return true; });
}

std::optional<Entry> Folder::read_if(const std::string& name, const Wanted& wanted) const {
    const os::MappedFile mapped = load(folder_, name, std::numeric_limits<std::uint64_t>::max()).first;
    const Head head = named(name, parse_front(mapped.bytes));
    if (!wanted(head.manifest.in(mapped.bytes))) {
        return std::nullopt;
    }
    check_blob(head, mapped.bytes);
    return Entry{{head.description, head.compile_time, head.manifest.in(mapped.bytes),
                  head.blob.in(mapped.bytes), head.model},
                 path_ / name,
                 head.blob.digest,
                 mapped.memory};
}

std::pair<os::File, std::string> Folder::open_temporary(const std::string& name) const {
    std::random_device random;
    const std::string temporary =
        fmt::format("{}-{:08x}{:08x}{}", name.substr(0, key_digits), random(), random(), temporary_suffix);
    // The folder keeps entries private, so that opening it up is all it takes to share them.
    os::File opened = attempt("write to", path_, [&] { return folder_.open_file(temporary, Mode::create); });
    opened.mark_in_use();
    return {std::move(opened), temporary};
}

bool Folder::rename(const std::string& from, const std::string& to) const try {
    folder_.rename(from, to);
    return true;
} catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) {
        fail("write", path_ / to, error.code());
    }
    return false;
}

void Folder::mark_used(const std::string& name) const {
    folder_.touch(name);
}

void Folder::remove(const std::string& name) const {
    if (const std::error_code error = file(name) ? folder_.remove(name) : std::error_code()) {
        fail("remove", path_ / name, error);
    }
}

os::File Folder::open_lock_file() const try {
    return folder_.open_file(lock_name, Mode::lock);
} catch (const std::system_error&) {
    return os::File();
}

void Folder::remove_lock_file() const {
    remove(lock_name);
}

os::File Folder::open_statistics_file(bool to_write) const try {
    os::File opened = folder_.open_file(statistics_name, to_write ? Mode::lock : Mode::read);
    return opened.status().is_regular ? std::move(opened) : os::File();
} catch (const std::system_error&) {
    return os::File();
}

void Folder::remove_statistics_file() const {
    remove(statistics_name);
}

std::optional<EntryFile> Folder::file(const std::string& name) const {
    const std::optional<os::FileStatus> status = folder_.status_of(name);
    if (!status || !status->is_regular) {
        return std::nullopt;
    }
    return EntryFile{name, status->size, status->written, status->touched};
}

std::vector<EntryFile> Folder::files(std::string_view prefix, std::string_view suffix) const {
    std::vector<EntryFile> found;
    for (const std::string& name : attempt("list", path_, [&] { return folder_.names(); })) {
        if (!name.starts_with(prefix) || !is_our_name(name, suffix)) {
            continue;
        }
        if (std::optional<EntryFile> regular = file(name)) {
            found.push_back(std::move(*regular));
        }
    }
    return found;
}

}  // namespace ggml_openvino::store

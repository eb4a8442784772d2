// Finding, adding and evicting entries. Every failure ends here, as a miss or a warning.

#include "store/store.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/size.h"
#include "os/mapped_file.h"
#include "store/folder.h"

namespace ggml_openvino::store {
namespace {

/// Keeps a miss cheap in a folder of many thousands.
constexpr std::size_t max_compared_entries = 256;

std::string_view kind_of(const Key& key) {
    return key.parts.empty() ? std::string_view() : key.parts.front().name;
}

std::string explain_miss(const Folder& folder, const Key& key) {
    std::vector<EntryFile> files = folder.entries();
    files.resize(std::min(files.size(), max_compared_entries));
    std::vector<Key> stored;
    std::size_t others = 0;
    std::string otherwise = "the cache holds no usable entry";
    for (const EntryFile& file : files) {
        try {
            // Keys that start with different parts are for different kinds of entry.
            if (Key other = folder.read_head(file.name).key; kind_of(other) == kind_of(key)) {
                stored.push_back(std::move(other));
            } else {
                ++others;
            }
        } catch (const BadEntry& bad) {
            if (bad.fault() == Fault::other_format) {
                otherwise = fmt::format("the nearest entry {}", bad.what());
            }
        }
    }
    if (others == files.size()) {
        return "the cache is empty";
    }
    return stored.empty() ? otherwise : difference(key, stored);
}

/// Drops the key's other variants that are bad, and the least recently used of too many.
void trim_variants(const Folder& folder, const Key& key, const std::string& spared) {
    std::size_t kept = 1;
    const auto is_valid = [&](const EntryFile& file) {
        try {
            // A large blob is checked only when it is about to be used.
            std::ignore = folder.read_if(
                file.name, [&](auto /*manifest*/) { return file.size <= os::MappedFile::max_copied_size; });
            return true;
        } catch (const BadEntry& bad) {
            return bad.fault() == Fault::unreadable;
        }
    };
    for (const EntryFile& file : folder.entries(key.digest().hex())) {
        if (file.name != spared && (!is_valid(file) || ++kept > Store::max_variants)) {
            folder.remove(file.name);
        }
    }
}

void evict(const Folder& folder, std::uint64_t room, const std::string& spared) {
    std::vector<EntryFile> others = folder.entries();
    std::erase_if(others, [&](const EntryFile& file) { return file.name == spared; });
    for (const EntryFile& file : excess(others, room)) {
        folder.remove(file.name);
    }
}

}  // namespace

Store::Store(std::filesystem::path folder, std::uint64_t max_size)
    : folder_(std::move(folder)), max_size_(max_size) {}

Lookup Store::find(const Key& key, const Wanted& wanted) const try {
    const std::optional<Folder> folder = Folder::open(folder_);
    if (!folder) {
        return {{}, "the cache is empty"};
    }
    std::vector<EntryFile> files = folder->entries(key.digest().hex());
    if (files.empty()) {
        return {{}, explain_miss(*folder, key)};
    }
    std::ranges::stable_sort(files, std::greater(), &EntryFile::written);
    Lookup lookup;
    for (const EntryFile& file : files) {
        try {
            if (std::optional<Entry> entry = folder->read_if(file.name, wanted)) {
                lookup.entries.push_back(std::move(*entry));
            }
        } catch (const BadEntry& bad) {
            lookup.miss = fmt::format("{} {}", (folder_ / file.name).string(), bad.what());
        }
    }
    return lookup;
} catch (const std::exception& error) {
    report(error.what());
    return {{}, error.what()};
}

void Store::mark_used(const Entry& entry) const try {
    if (const std::optional<Folder> folder = Folder::open(folder_)) {
        folder->mark_used(entry.path.filename());
    }
} catch (const std::exception& error) {
    report(error.what());
}

void Store::count(const Statistics& more) const try {
    if (const std::optional<Folder> folder = Folder::open(folder_)) {
        add_statistics(*folder, more);
    }
} catch (const std::exception& error) {
    log::debug("model cache: cannot keep its statistics: {}", error.what());
}

void Store::discard(const Entry& entry) const try {
    const std::optional<Folder> folder = Folder::open(folder_);
    if (folder && folder->read_head(entry.path.filename()).blob.digest == entry.blob_digest) {
        folder->remove(entry.path.filename());
    }
} catch (const BadEntry&) {
    return;  // It is gone already, or the next write removes it.
} catch (const std::exception& error) {
    report(error.what());
}

Lock Store::lock(const Key& key, std::chrono::milliseconds patience) const try {
    return Lock::take(Folder::create(folder_).open_lock_file(), key.digest().low, patience, [&] {
        if (!has_waited_.exchange(true)) {
            log::warning("waiting for another process or context, which is compiling the same model into {}",
                         folder_.string());
        }
    });
} catch (const std::exception& error) {
    report(error.what());
    return {};
}

std::unique_ptr<Draft> Store::begin(const Key& key, const Contents& contents) const try {
    return std::make_unique<Draft>(Folder::create(folder_), key, contents);
} catch (const std::exception& error) {
    report(error.what());
    return nullptr;
}

std::optional<std::filesystem::path> Store::write(const Key& key, const Contents& contents,
                                                  std::unique_ptr<Draft> draft) const {
    std::optional<std::filesystem::path> path;
    try {
        const std::vector<std::byte> front = encode_front(key, contents);
        const std::uint64_t size = front.size() + contents.blob.size();
        if (size > max_size_) {
            throw Error("an entry of {} is not stored, as the cap is {}; raise GGML_OPENVINO_CACHE_MAX_SIZE",
                        format_size(size), format_size(max_size_));
        }
        for (int attempts_left = 4; !draft || !draft->publish(front); --attempts_left) {
            if (attempts_left == 0) {
                throw Error("cannot write to {}: each new file is removed at once", folder_.string());
            }
            draft = std::make_unique<Draft>(Folder::create(folder_), key, contents);
            draft->write(draft->blob_offset(), contents.blob);
        }
        path = folder_ / draft->name();

        // Only now, so that a failed write costs no entry and the last of several writers sees them all.
        trim_variants(draft->folder(), key, draft->name());
        evict(draft->folder(), max_size_ - size, draft->name());
    } catch (const std::exception& error) {
        report(error.what());
    }
    return path;
}

void Store::report(std::string_view problem) const {
    log::write(warned_.exchange(true) ? log::Level::debug : log::Level::warning,
               fmt::format("model cache: {}", problem));
}

}  // namespace ggml_openvino::store

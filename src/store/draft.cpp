// A draft's file is never synced: what a power cut leaves fails its checksum, and is compiled again.

#include "store/draft.h"

#include <exception>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/error.h"

namespace ggml_openvino::store {

Draft::Draft(Folder folder, const Key& key, const Contents& contents)
    : folder_(std::move(folder)),
      name_(entry_name(key, Digest::of(contents.manifest))),
      blob_offset_(
          encode_front(key, {contents.description, {}, contents.manifest, {}, contents.model}).size()) {
    for (const EntryFile& leftover : folder_.leftovers()) {
        folder_.remove(leftover.name);
    }
    std::tie(file_, temporary_name_) = folder_.open_temporary(name_);
}

Draft::~Draft() try { folder_.remove(temporary_name_); } catch (const std::exception&) {
    return;  // It is a leftover now, which the next writer removes.
}

void Draft::write(std::uint64_t offset, std::span<const std::byte> bytes) const try {
    file_.write(offset, bytes);
} catch (const std::system_error& error) {
    throw Error("cannot write {}: {}", (folder_.path() / name_).string(), error.code().message());
}

bool Draft::publish(std::span<const std::byte> front) const {
    write(0, front);
    return folder_.rename(temporary_name_, name_);
}

}  // namespace ggml_openvino::store

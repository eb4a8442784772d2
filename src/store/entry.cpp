// entry     = head manifest padding blob
// head      = magic format head_size fields checksum
// magic     = "GGMLOV\r\n"
// format    = u32                     ; 1
// head_size = u32                     ; of the whole head, at most 16384
// checksum  = digest                  ; of the head up to here
// fields    = section section u64 text u32 part*
//                                     ; manifest, blob, compile time in ms, label, count of parts
// section   = u64 digest              ; its size, and the digest of its bytes
// part      = text text               ; name, value
// text      = u32 byte*               ; length, UTF-8
// digest    = u64 u64                 ; XXH3-128: high half, low half
// padding   = zero*                   ; up to the next multiple of 4096
//
// Integers are little-endian. The label is a description, and then a tab and the model if that is known.
// Every format keeps the frame of the head around its own fields, so that an entry of another format can be
// told from a damaged one.

#include "store/entry.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include "base/error.h"

namespace ggml_openvino::store {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(Digest) == 16);

using ByteSpan = std::span<const std::byte>;

constexpr std::string_view magic = "GGMLOV\r\n";
constexpr std::size_t fields_offset = magic.size() + 2 * sizeof(std::uint32_t);
constexpr std::size_t frame_size = fields_offset + sizeof(Digest);

std::uint64_t aligned(std::uint64_t offset) {
    return (offset + blob_alignment - 1) / blob_alignment * blob_alignment;
}

void require(bool intact, std::string_view otherwise) {
    if (!intact) {
        throw BadEntry(Fault::damaged, fmt::format("is damaged: {}", otherwise));
    }
}

void require_room(std::uint64_t offset, std::uint64_t size, std::uint64_t file_size) {
    if (size > file_size || offset > file_size - size) {
        throw BadEntry(Fault::truncated, fmt::format("is truncated: it ends after {} bytes", file_size));
    }
}

struct Writer {
    std::vector<std::byte> bytes;

    void raw(ByteSpan more) { bytes.insert(bytes.end(), more.begin(), more.end()); }

    template <typename T>
    void put(T value) {
        raw(std::as_bytes(std::span(&value, 1)));
    }

    void text(std::string_view value) {
        put(static_cast<std::uint32_t>(value.size()));
        raw(std::as_bytes(std::span(value)));
    }

    void section(ByteSpan contents) {
        put<std::uint64_t>(contents.size());
        put(Digest::of(contents));
    }
};

struct Reader {
    ByteSpan rest;

    ByteSpan raw(std::size_t size) {
        require(size <= rest.size(), "a field runs past its head");
        return std::exchange(rest, rest.subspan(size)).first(size);
    }

    template <typename T>
    T get() {
        T value;
        std::memcpy(&value, raw(sizeof(T)).data(), sizeof(T));
        return value;
    }

    std::string text() {
        const ByteSpan bytes = raw(get<std::uint32_t>());
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }

    Head::Section section() { return {.size = get<std::uint64_t>(), .digest = get<Digest>()}; }
};

/// Checks the frame of the head, and returns the fields inside it.
ByteSpan fields_of(ByteSpan start) {
    const std::size_t known = std::min(start.size(), magic.size());
    if (!std::ranges::equal(start.first(known), std::as_bytes(std::span(magic)).first(known))) {
        throw BadEntry(Fault::foreign, "is foreign: it does not start as an entry does");
    }
    require_room(0, frame_size, start.size());
    Reader frame{start.subspan(magic.size())};
    const auto format = frame.get<std::uint32_t>();
    const auto size = frame.get<std::uint32_t>();
    require(size >= frame_size && size <= max_head_size, "its head has an impossible size");
    require_room(0, size, start.size());
    const ByteSpan fields = frame.raw(size - frame_size);
    require(frame.get<Digest>() == Digest::of(start.first(size - sizeof(Digest))),
            "its head fails its checksum");
    if (format != entry_format) {
        throw BadEntry(Fault::other_format,
                       fmt::format("has {} entry format: {} here, {} stored",
                                   format < entry_format ? "an older" : "a newer", entry_format, format));
    }
    return fields;
}

}  // namespace

std::vector<std::byte> encode_front(const Key& key, const Contents& contents) {
    Writer fields;
    fields.section(contents.manifest);
    fields.section(contents.blob);
    fields.put(static_cast<std::uint64_t>(contents.compile_time.count()));
    fields.text(contents.description + (contents.model.empty() ? "" : '\t' + contents.model));
    fields.put(static_cast<std::uint32_t>(key.parts.size()));
    for (const auto& [name, value] : key.parts) {
        fields.text(name);
        fields.text(value);
    }
    const std::size_t head_size = frame_size + fields.bytes.size();
    if (head_size > max_head_size) {
        throw Error("an entry's key and description take {} bytes, and only {} fit", head_size,
                    max_head_size);
    }

    Writer front;
    front.raw(std::as_bytes(std::span(magic)));
    front.put(entry_format);
    front.put(static_cast<std::uint32_t>(head_size));
    front.raw(fields.bytes);
    front.put(Digest::of(front.bytes));
    front.raw(contents.manifest);
    front.bytes.resize(aligned(front.bytes.size()));
    return std::move(front.bytes);
}

Head parse_head(ByteSpan start, std::uint64_t file_size) {
    Reader fields{fields_of(start)};
    const std::size_t head_size = frame_size + fields.rest.size();

    Head head;
    head.manifest = fields.section();
    head.blob = fields.section();
    head.compile_time = std::chrono::milliseconds(fields.get<std::int64_t>());
    head.description = fields.text();
    // A model's label has no tab.
    if (const std::size_t tab = head.description.rfind('\t');
        tab != std::string::npos && tab + 1 < head.description.size()) {
        head.model = head.description.substr(tab + 1);
        head.description.resize(tab);
    }
    for (auto count = fields.get<std::uint32_t>(); count > 0; --count) {
        head.key.parts.push_back({.name = fields.text(), .value = fields.text()});
    }
    require(fields.rest.empty(), "its head goes on after its fields");

    head.manifest.offset = head_size;
    require_room(head.manifest.offset, head.manifest.size, file_size);
    head.blob.offset = aligned(head.manifest.offset + head.manifest.size);
    require_room(head.blob.offset, head.blob.size, file_size);
    require(head.blob.offset + head.blob.size == file_size, "it goes on after its blob");
    return head;
}

Head parse_front(ByteSpan file) {
    Head head = parse_head(file, file.size());
    const ByteSpan padding = file.first(head.blob.offset).subspan(head.manifest.offset + head.manifest.size);
    require(Digest::of(head.manifest.in(file)) == head.manifest.digest, "its manifest fails its checksum");
    require(std::ranges::count(padding, std::byte{0}) == std::ssize(padding), "its padding is not zero");
    return head;
}

void check_blob(const Head& head, ByteSpan file) {
    require(Digest::of(head.blob.in(file)) == head.blob.digest, "its blob fails its checksum");
}

}  // namespace ggml_openvino::store

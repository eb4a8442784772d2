// Any bytes are either refused with BadEntry, or are exactly what the encoder makes of what was parsed from
// them.

#include "store/entry.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace ggml_openvino::store {
namespace {

void check(std::span<const std::byte> file) try {
    const Head head = parse_entry(file);
    const std::vector<std::byte> front = encode_front(
        head.key,
        {head.description, head.compile_time, head.manifest.in(file), head.blob.in(file), head.model});
    if (front.size() + head.blob.size != file.size() ||
        !std::ranges::equal(front, file.first(front.size()))) {
        std::abort();
    }
} catch (const BadEntry&) {
    return;
}

/// No fuzzer guesses a checksum, so the fields behind it are only reached once it is mended.
void mend_checksum(std::span<std::byte> file) {
    constexpr std::size_t size_offset = 12;
    std::uint32_t head_size = 0;
    if (file.size() >= size_offset + sizeof head_size) {
        std::memcpy(&head_size, &file[size_offset], sizeof head_size);
    }
    if (head_size >= sizeof(Digest) && head_size <= file.size()) {
        const Digest checksum = Digest::of(file.first(head_size - sizeof(Digest)));
        std::memcpy(&file[head_size - sizeof checksum], &checksum, sizeof checksum);
    }
}

}  // namespace
}  // namespace ggml_openvino::store

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace ggml_openvino::store;
    const std::span<const std::byte> input = std::as_bytes(std::span(data, size));
    check(input);

    std::vector<std::byte> file(input.begin(), input.end());
    mend_checksum(file);
    check(file);

    // As changes to a valid entry, which takes the fuzzer to every check with no corpus to start from.
    const std::span<const std::byte> payload = std::as_bytes(std::span("payload"));
    file = encode_front({{{"device", "CPU"}, {"graph", "0123"}}}, {"a model", {}, payload, payload});
    file.insert(file.end(), payload.begin(), payload.end());
    for (std::size_t i = 0; i + 3 <= size; i += 3) {
        file[(data[i] + std::size_t{256} * data[i + 1]) % file.size()] = input[i + 2];
    }
    mend_checksum(file);
    check(file);
    return 0;
}

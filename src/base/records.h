#pragma once

// Lists of plain records as bytes, for data that only the build that wrote it will read.
//
//     list(x) = count:u64 x*count

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <type_traits>
#include <vector>

#include "base/error.h"

namespace ggml_openvino {

template <typename Record>
void put_list(std::vector<std::byte>& bytes, const std::vector<Record>& records) {
    static_assert(std::has_unique_object_representations_v<Record>, "padding would be stored");
    const std::uint64_t count = records.size();
    std::ranges::copy(std::as_bytes(std::span(&count, 1)), std::back_inserter(bytes));
    std::ranges::copy(std::as_bytes(std::span(records)), std::back_inserter(bytes));
}

/// Takes a list off the front of the bytes. Throws if they end within it.
template <typename Record>
std::vector<Record> take_list(std::span<const std::byte>& bytes) {
    std::uint64_t count = 0;
    const auto take = [&](std::span<std::byte> into) {
        std::ranges::copy(bytes.first(into.size()), into.begin());
        bytes = bytes.subspan(into.size());
    };
    const bool has_count = bytes.size() >= sizeof count;
    if (has_count) {
        take(std::as_writable_bytes(std::span(&count, 1)));
    }
    if (!has_count || count > bytes.size() / sizeof(Record)) {
        throw Error("its manifest ends early");
    }
    std::vector<Record> records(count);
    take(std::as_writable_bytes(std::span(records)));
    return records;
}

}  // namespace ggml_openvino

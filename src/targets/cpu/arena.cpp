// An item takes the free buffer that fits it best, so a few buffers serve all layers.

#include "targets/cpu/arena.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/error.h"

namespace ggml_openvino::cpu {

void Arena::clear() {
    for (Item& item : items_) {
        item.readers = 0;
    }
}

std::span<std::byte> Arena::put(std::size_t index, std::int64_t size, int readers) {
    // The smallest free buffer that is large enough, or else the largest, which grows.
    const auto misfit = [&](const Item& item) {
        return std::tuple(item.readers > 0, item.buffer.size() < size, std::abs(item.buffer.size() - size));
    };
    const auto best = std::ranges::min_element(items_, {}, misfit);
    Item& item = best != items_.end() && best->readers == 0 ? *best : items_.emplace_back();
    item.memory = {item.buffer.reserve(size), static_cast<std::size_t>(size)};
    item.index = index;
    item.readers = readers;
    return item.memory;
}

std::span<std::byte> Arena::get(std::size_t index) {
    return find(index).memory;
}

void Arena::release(std::size_t index) {
    --find(index).readers;
}

Arena::Item& Arena::find(std::size_t index) {
    const auto found = std::ranges::find_if(
        items_, [&](const Item& item) { return item.readers > 0 && item.index == index; });
    if (found == items_.end()) {
        throw Error("a kernel looks for item {}, which is not in the arena", index);
    }
    return *found;
}

}  // namespace ggml_openvino::cpu

#include "lower/stash.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/error.h"

namespace ggml_openvino::lower {

void Stash::clear() {
    for (Item& item : items_) {
        item.readers = 0;
    }
}

std::span<std::byte> Stash::put(std::size_t name, std::int64_t size, int readers) {
    // The smallest free buffer that is large enough, or else the largest, which grows.
    const auto misfit = [&](const Item& item) {
        return std::tuple(item.readers > 0, item.buffer.size() < size, std::abs(item.buffer.size() - size));
    };
    const auto best = std::ranges::min_element(items_, {}, misfit);
    Item& item = best != items_.end() && best->readers == 0 ? *best : items_.emplace_back();
    item.memory = {item.buffer.reserve(size), static_cast<std::size_t>(size)};
    item.name = name;
    item.readers = readers;
    return item.memory;
}

std::span<std::byte> Stash::get(std::size_t name) {
    return find(name).memory;
}

void Stash::release(std::size_t name) {
    --find(name).readers;
}

Stash::Item& Stash::find(std::size_t name) {
    const auto found =
        std::ranges::find_if(items_, [&](const Item& item) { return item.readers > 0 && item.name == name; });
    if (found == items_.end()) {
        throw Error("a kernel looks for item {}, which is not in the stash", name);
    }
    return *found;
}

}  // namespace ggml_openvino::lower

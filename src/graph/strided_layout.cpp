// Goes from indices to addresses and back.

#include "graph/strided_layout.h"

#include <algorithm>
#include <numeric>

namespace ggml_openvino::graph {

StridedLayout::StridedLayout(const Type& type, const Layout& layout, const Order& order)
    : sizes(in_order(layout.ne, order)), start(layout.offset / type.block_bytes * type.block_elements) {
    for (std::size_t axis = 0; axis < 4; ++axis) {
        // Along axis 0, ggml's stride is that of a whole block.
        steps[axis] = layout.nb[axis] / type.block_bytes * (axis == 0 ? 1 : type.block_elements);
    }
    steps = in_order(steps, order);
}

// An axis of one element is never stepped along, so its step may be anything.

bool StridedLayout::nested() const {
    std::int64_t inside = 1;
    for (std::size_t i = 0; i < 4 && !empty(); ++i) {
        if (sizes[i] != 1 && steps[i] < inside) {
            return false;
        }
        inside += (sizes[i] - 1) * steps[i];
    }
    return true;
}

bool StridedLayout::packed() const {
    std::int64_t inside = 1;
    for (std::size_t i = 0; i < 4 && !empty(); ++i) {
        if (sizes[i] != 1 && steps[i] != inside) {
            return false;
        }
        inside *= sizes[i];
    }
    return true;
}

std::int64_t StridedLayout::grain() const {
    if (empty()) {
        return 0;
    }
    std::int64_t common = steps[0] == 1 ? std::gcd(sizes[0], start) : 1;
    for (std::size_t i = 1; i < 4; ++i) {
        common = sizes[i] == 1 ? common : std::gcd(common, steps[i]);
    }
    return common;
}

std::int64_t StridedLayout::address(const Index& index) const {
    return std::inner_product(index.begin(), index.end(), steps.begin(), start);
}

Index StridedLayout::at_or_before(std::int64_t address) const {
    Index index{};
    std::int64_t rest = std::max<std::int64_t>(address - start, 0);
    for (std::size_t i = 4; i-- > 0;) {
        index[i] = sizes[i] == 1 ? 0 : std::min(rest / steps[i], sizes[i] - 1);
        rest -= index[i] * steps[i];
    }
    return index;
}

std::optional<Index> StridedLayout::locate(std::int64_t address) const {
    if (empty()) {
        return std::nullopt;
    }
    const Index index = at_or_before(address);
    return this->address(index) == address ? std::optional(index) : std::nullopt;
}

}  // namespace ggml_openvino::graph

// Arithmetic on one tensor's sizes and strides, in blocks of its format.

#include "graph/geometry.h"

namespace ggml_openvino::graph {

Layout Layout::packed(const std::array<std::int64_t, 4>& ne, std::int64_t block_elements,
                      std::int64_t block_bytes) {
    const std::int64_t row = ne[0] / block_elements * block_bytes;
    return {.ne = ne, .nb = {block_bytes, row, row * ne[1], row * ne[1] * ne[2]}};
}

std::int64_t Layout::operator[](int field) const {
    const auto index = static_cast<std::size_t>(field);
    if (index < 4) {
        return ne[index];
    }
    return index < 8 ? nb[index - 4] : offset;
}

std::int64_t Layout::extent(std::int64_t block_elements, std::int64_t block_bytes) const {
    if (elements() == 0) {
        return 0;
    }
    return block_bytes + (ne[0] / block_elements - 1) * nb[0] + (ne[1] - 1) * nb[1] + (ne[2] - 1) * nb[2] +
           (ne[3] - 1) * nb[3];
}

}  // namespace ggml_openvino::graph

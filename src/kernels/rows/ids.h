#pragma once

// Reading and checking tensors of ids, so that no kernel follows one out of bounds.

#include <cstdint>
#include <cstring>

#include "formats/id_kind.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// An element of an i32 or i64 view.
inline std::int64_t id_at(const View& ids, std::int64_t i0, std::int64_t i1 = 0, std::int64_t i2 = 0) {
    const std::byte* at = ids.row(i1, i2) + i0 * ids.nb[0];
    if (ids.format == Format::i64) {
        std::int64_t id = 0;
        std::memcpy(&id, at, sizeof id);
        return id;
    }
    std::int32_t id = 0;
    std::memcpy(&id, at, sizeof id);
    return id;
}

/// Throws unless every id names one of `count` things, or has a meaning as a negative one.
void check_ids(const View& ids, std::int64_t count, IdKind kind);

}  // namespace ggml_openvino::kernels

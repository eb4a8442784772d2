#pragma once

// How ggml encodes ids: the elements of an integer tensor that each name a row, a state or an expert.

#include <cstdint>

namespace ggml_openvino::formats {

/// What an id names, which decides what a negative one means.
enum class IdKind : std::int32_t {
    row,
    state,
    expert,  ///< -1 skips the slot.
    cell,    ///< A row of the KV cache in attention's list. Any negative id is padding.
};

inline constexpr std::int32_t skipped_expert = -1;

}  // namespace ggml_openvino::formats

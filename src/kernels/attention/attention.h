#pragma once

// Flash attention on ggml's KV cache, where it lies. It covers grouped-query attention (GQA), masks, ALiBi,
// sinks, soft-capping and quantized caches.

#include <algorithm>
#include <cstdint>
#include <optional>

#include "kernels/parallel/machine.h"
#include "kernels/rows/ids.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// The operands of ggml's FLASH_ATTN_EXT.
struct Attention {
    View q;                     ///< f32 [key size, tokens, heads, sequences]
    View k;                     ///< [key size, length, KV heads, sequences]
    View v;                     ///< [value size, length, KV heads, sequences], packed along axis 0 or 1
    std::optional<View> mask;   ///< f16 or f32 [cells, at least tokens, divides heads, divides sequences]
    std::optional<View> sinks;  ///< f32 [heads]
    std::optional<View>
        rows{};  ///< i32 [cells, sequences]: the rows of K and V that the mask's cells stand for
    float scale = 1;
    float max_bias = 0;  ///< ALiBi; 0 for none.
    float softcap = 0;   ///< 0 for none.
    View result;         ///< f32 [value size, heads, tokens, sequences], packed rows

    /// How many cells each query may attend.
    [[nodiscard]] std::int64_t cells() const { return rows ? rows->ne[0] : k.ne[1]; }

    /// Padding in a list of rows is masked, so any row serves for it.
    [[nodiscard]] std::int64_t row_of(std::int64_t cell, std::int64_t sequence) const {
        return rows ? std::max<std::int64_t>(id_at(*rows, cell, sequence), 0) : cell;
    }
};

/// Throws if the list names a row that the cache lacks.
void flash_attention(const Machine& machine, const Attention& attention);

}  // namespace ggml_openvino::kernels

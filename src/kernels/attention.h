#pragma once

#include <optional>

#include "kernels/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// The operands of ggml's FLASH_ATTN_EXT.
struct Attention {
    View q;                     ///< f32 [key size, tokens, heads, sequences]
    View k;                     ///< [key size, length, KV heads, sequences]
    View v;                     ///< [value size, length, KV heads, sequences], packed along axis 0 or 1
    std::optional<View> mask;   ///< f16 or f32 [length, at least tokens, divides heads, divides sequences]
    std::optional<View> sinks;  ///< f32 [heads]
    float scale = 1;
    float max_bias = 0;  ///< ALiBi; 0 for none.
    float softcap = 0;   ///< 0 for none.
    View result;         ///< f32 [value size, heads, tokens, sequences], packed rows
};

void attend(const Machine& machine, const Attention& attention);

}  // namespace ggml_openvino::kernels

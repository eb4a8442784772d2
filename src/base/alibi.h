#pragma once

// ALiBi's slopes, on which the attention kernels and the plain decomposition must agree.

#include <bit>
#include <cmath>
#include <cstdint>

namespace ggml_openvino {

/// What a head multiplies the mask by. Heads beyond a power of two take the slopes between the others'.
inline float alibi_slope(float max_bias, std::int64_t head, std::int64_t heads) {
    if (max_bias <= 0) {
        return 1;
    }
    const auto whole = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(heads)));
    const float step = head < whole ? static_cast<float>(head + 1) : static_cast<float>(head - whole) + 0.5F;
    return std::exp2(-max_bias * step / static_cast<float>(whole));
}

}  // namespace ggml_openvino

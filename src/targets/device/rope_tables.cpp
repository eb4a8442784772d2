// This is the formula of lower/rope.h, with one angle for both channels of a pair.

#include "targets/device/rope_tables.h"

#include <cmath>
#include <numeric>

#include "kernels/rows/ids.h"

namespace ggml_openvino::device {

RopeTables::RopeTables(const graph::Operation& rope, std::int64_t head_size, bool neighbours)
    : rope_(rope, head_size), channels_(rope_.halves()) {
    if (neighbours) {
        channels_.resize(rope_.partner.size());
        std::iota(channels_.begin(), channels_.end(), 0);
    }
}

std::vector<float> RopeTables::compute(std::int64_t tokens, const kernels::View& positions,
                                       const std::optional<kernels::View>& factors) const {
    std::vector<float> tables(static_cast<std::size_t>(2 * tokens * width()));
    auto cosine = tables.begin();
    auto sine = cosine + tokens * width();
    std::vector<float> cosines(rope_.partner.size(), 1);
    std::vector<float> sines(cosines.size());
    for (std::int64_t token = 0; token < tokens; ++token) {
        for (std::size_t first = 0; first < cosines.size(); ++first) {
            const auto second = static_cast<std::size_t>(rope_.partner[first]);
            if (second > first) {
                const float factor =
                    factors ? *kernels::floats(factors->data + rope_.pair[first] * factors->nb[0]) : 1;
                const float angle =
                    static_cast<float>(kernels::id_at(positions, rope_.section[first] * tokens + token)) *
                    (rope_.frequency[first] / factor);
                cosines[first] = cosines[second] = std::cos(angle) * rope_.cos_gain[second];
                sines[first] = sines[second] = std::sin(angle) * rope_.sin_gain[second];
            }
        }
        for (const std::int32_t channel : channels_) {
            *cosine++ = cosines[static_cast<std::size_t>(channel)];
            *sine++ = sines[static_cast<std::size_t>(channel)];
        }
    }
    return tables;
}

}  // namespace ggml_openvino::device

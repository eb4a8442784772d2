#pragma once

// What the scans share: the factors by which a row of their state decays, and the choice of vector code.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels {

/// Null unless a row of the state is a whole number of vectors.
inline const Routines* scan_routines(Isa isa, std::int64_t size) {
    return size * std::int64_t{sizeof(float)} % vector_bytes == 0 ? routines(isa) : nullptr;
}

/// `exp(rate * interval)` for each channel. There is one rate, or one for each.
inline void find_decay(const Routines* vector, std::span<const float> rates, float interval,
                       std::span<float> decay) {
    const auto of_rate = [=](float rate) { return std::exp(rate * interval); };
    if (rates.size() == 1) {
        std::ranges::fill(decay, of_rate(rates[0]));
    } else if (vector != nullptr) {
        vector->decays(rates.data(), interval, decay.data(), std::ssize(decay));
    } else {
        std::ranges::transform(rates.first(decay.size()), decay.begin(), of_rate);
    }
}

}  // namespace ggml_openvino::kernels

#pragma once

// What the GEMVs of all formats share: the few rows of weights that pass at a time, and their prefetching.

#include "kernels/simd/activations.h"
#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

constexpr int gemv_rows = 4;

/// Prefetches for rows that are read side by side, `Step` bytes of each at a time. If they are adjacent it
/// goes through them in the order of their addresses, which the hardware then follows and overtakes.
template <int Step>
class Lookahead {
public:
    ALWAYS_INLINE Lookahead(const std::byte* start, std::int64_t stride, std::int64_t row_bytes,
                            bool transient)
        : at_(start),
          transient_(transient),
          spread_(stride == row_bytes ? Step : stride),
          pace_(stride == row_bytes ? gemv_rows * Step : Step) {}

    ALWAYS_INLINE void fetch(int row) const {
        UNROLLED for (int line = 0; line < Step; line += 64) {
            if (transient_) {
                __builtin_prefetch(at_ + row * spread_ + line, 0, 0);
            } else {
                prefetch(at_, row * spread_ + line);
            }
        }
    }
    ALWAYS_INLINE void advance() { at_ += pace_; }
    ALWAYS_INLINE void step() {
        UNROLLED for (int row = 0; row < gemv_rows; ++row) {
            fetch(row);
        }
        advance();
    }

private:
    const std::byte* at_;
    bool transient_;
    std::int64_t spread_;
    std::int64_t pace_;
};

/// The operands and lane-by-lane sums of a few rows times `Inputs` inputs.
template <int Inputs>
struct GemvTile {
    const std::byte* rows[gemv_rows];
    const std::byte* inputs[Inputs];
    const Matrix& weights;
    std::int64_t top;
    Floats sums[Inputs][gemv_rows];
    Floats folded[Inputs];  ///< Small blocks go here instead.

    template <int Step>
    [[nodiscard]] ALWAYS_INLINE Lookahead<Step> look_ahead(std::int64_t row_bytes) const {
        return {rows[0] + weights.ahead + top * weights.drift, weights.stride + weights.drift, row_bytes,
                weights.transient};
    }
};

}  // namespace ggml_openvino::kernels::KERNELS_ISA

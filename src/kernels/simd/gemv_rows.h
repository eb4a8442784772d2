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
                            bool non_temporal)
        : at_(start), stride_(stride == row_bytes ? 0 : stride), non_temporal_(non_temporal) {}

    ALWAYS_INLINE void step() {
        if (stride_ == 0) [[likely]] {
            non_temporal_ ? fetch<gemv_rows * Step, true>(0) : fetch<gemv_rows * Step, false>(0);
            at_ += gemv_rows * Step;
            return;
        }
        UNROLLED for (int row = 0; row < gemv_rows; ++row) {
            fetch<Step, false>(row * stride_);
        }
        at_ += Step;
    }

private:
    template <int Bytes, bool NonTemporal>
    ALWAYS_INLINE void fetch(std::int64_t offset) const {
        UNROLLED for (int line = 0; line < Bytes; line += 64) {
            prefetch<NonTemporal>(at_, offset + line);
        }
    }

    const std::byte* at_;
    std::int64_t stride_;  ///< 0 if the rows are adjacent.
    bool non_temporal_;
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
                weights.non_temporal};
    }
};

}  // namespace ggml_openvino::kernels::KERNELS_ISA

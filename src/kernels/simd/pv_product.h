#pragma once

// Weighted sums of rows of scalars. That is attention's PV product, and with transposed weights it is the
// GEMM for F32, F16 and BF16.

#include <type_traits>

#include "kernels/simd/formats.h"
#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

constexpr int pv_vectors = registers / 8;
constexpr int pv_columns = pv_vectors * lanes;
constexpr int pv_inputs = 6;

template <Unquantized Scalar>
ALWAYS_INLINE Floats multiply_add(Floats a, Floats b, Floats sums) {
    return fma(a, b, sums);
}

/// Sums the first `Vectors` vectors of the rows, weighted by the inputs' floats from `first` on. Only if
/// `Ragged` may the rows be shorter than that.
template <Unquantized Scalar, int Vectors, bool Ragged, int Inputs>
[[gnu::noinline]] void pv_product_tile(const Matrix& rows, std::int64_t first, const Batch& batch) {
    const float* x[Inputs];
    Floats sums[Inputs][Vectors];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        x[t] = reinterpret_cast<const float*>(batch.inputs[t]) + first;
        UNROLLED for (int v = 0; v < Vectors; ++v) {
            sums[t][v] = Floats{};
        }
    }
    for (std::int64_t i = 0; i < rows.rows; ++i) {
        const auto* row = reinterpret_cast<const Scalar*>(rows.data + i * rows.stride);
        Floats values[Vectors];
        UNROLLED for (int v = 0; v < Vectors; ++v) {
            values[v] = Ragged ? widen(row, rows.columns) : widen(row + v * lanes);
            // A full tile of floats has the loads busy, and mostly reads a panel, which is in the cache.
            if ((Inputs < pv_inputs || sizeof(Scalar) < sizeof(float)) &&
                v * lanes * sizeof(Scalar) % 64 == 0) {
                prefetch(row + v * lanes, rows.ahead + i * rows.drift);
            }
        }
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            const Floats weight = splat(x[t][i]);
            UNROLLED for (int v = 0; v < Vectors; ++v) {
                sums[t][v] = multiply_add<Scalar>(values[v], weight, sums[t][v]);
            }
        }
    }
    const bool accumulate = batch.accumulate;
    const std::int64_t count = Ragged ? rows.columns : lanes;
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        float* const output = batch.outputs[t] + batch.first_output;
        UNROLLED for (int v = 0; v < Vectors; ++v) {
            put(sums[t][v], output + v * lanes, count, accumulate);
        }
    }
}

template <Unquantized Scalar, int Vectors, bool Ragged>
void pv_product_slice(Matrix rows, std::int64_t column, std::int64_t first, const Batch& batch) {
    rows.data += column * sizeof(Scalar);
    rows.columns -= column;
    for (std::int64_t t = 0; t < batch.count; t += pv_inputs) {
        const Batch tile{batch.inputs + t, batch.outputs + t, batch.count - t, batch.first_output + column,
                         batch.accumulate};
        with_count<pv_inputs>(tile.count, [&]<int Inputs>(Count<Inputs>) {
            pv_product_tile<Scalar, Vectors, Ragged, Inputs>(rows, first, tile);
        });
    }
}

template <Unquantized Scalar>
void pv_product_from(const Matrix& rows, std::int64_t first, const Batch& batch) {
    std::int64_t column = 0;
    for (; column + pv_columns <= rows.columns; column += pv_columns) {
        pv_product_slice<Scalar, pv_vectors, false>(rows, column, first, batch);
    }
    if constexpr (pv_vectors > 2 && std::is_same_v<Scalar, float>) {
        if (column + 2 * lanes <= rows.columns) {
            pv_product_slice<Scalar, 2, false>(rows, column, first, batch);
            column += 2 * lanes;
        }
    }
    for (; column + lanes <= rows.columns; column += lanes) {
        pv_product_slice<Scalar, 1, false>(rows, column, first, batch);
    }
    if (column < rows.columns) {
        pv_product_slice<Scalar, 1, true>(rows, column, first, batch);
    }
}

template <Unquantized Scalar>
void pv_product(const Matrix& rows, const Batch& batch) {
    // Few inputs leave memory the limit, and it is read best a few whole rows at a time.
    const std::int64_t step = batch.count <= few_inputs ? 32 : rows.rows;
    Batch pass = batch;
    for (std::int64_t top = 0; top < rows.rows; top += step, pass.accumulate = true) {
        const Matrix some{rows.data + top * rows.stride, rows.stride,
                          min(step, rows.rows - top),    rows.columns,
                          rows.ahead + top * rows.drift, rows.drift};
        pv_product_from<Scalar>(some, top, pass);
    }
}

/// Widens and transposes `columns` from `first` on of the rows from `top` on. The last row stands in for
/// those past the end.
template <Unquantized Scalar>
void transpose_rows(const Matrix weights, std::int64_t top, std::int64_t first, std::int64_t columns,
                    Floats (*panel)[pv_vectors]) {
    for (int v = 0; v < pv_vectors && top + v * lanes < weights.rows; ++v) {
        const Scalar* rows[lanes];
        for (int r = 0; r < lanes; ++r) {
            const std::byte* row = weights.data + min(top + v * lanes + r, weights.rows - 1) * weights.stride;
            rows[r] = reinterpret_cast<const Scalar*>(row) + first;
        }
        for (std::int64_t at = 0; at < columns; at += lanes) {
            Floats square[lanes];
            UNROLLED for (int r = 0; r < lanes; ++r) {
                prefetch(rows[r] + at, lanes * weights.stride);
                square[r] = widen(rows[r] + at, columns - at);
            }
            transpose(square);
            UNROLLED for (int i = 0; i < lanes; ++i) {
                panel[at + i][v] = square[i];
            }
        }
    }
}

constexpr std::int64_t panel_depth = 1024;

/// Transposes the weights a part at a time, and calls `visit(panel, top, first)` with the row and the column
/// at which each starts.
template <Unquantized Scalar, typename Visit>
ALWAYS_INLINE void for_each_panel(const Matrix& weights, std::byte* scratch, const Visit& visit) {
    constexpr std::int64_t stride = pv_columns * sizeof(float);
    static_assert(panel_depth * stride <= panel_bytes);
    for (std::int64_t top = 0; top < weights.rows; top += pv_columns) {
        for (std::int64_t first = 0; first < weights.columns; first += panel_depth) {
            const std::int64_t columns = min(panel_depth, weights.columns - first);
            transpose_rows<Scalar>(weights, top, first, columns,
                                   reinterpret_cast<Floats(*)[pv_vectors]>(scratch));
            visit(Matrix{scratch, stride, columns, min(pv_columns, weights.rows - top), 0}, top, first);
        }
    }
}

template <Unquantized Scalar>
void gemm(const Matrix& weights, const Batch& batch, std::byte* scratch) {
    for_each_panel<Scalar>(weights, scratch, [&](const Matrix& panel, std::int64_t top, std::int64_t first) {
        pv_product_from<float>(panel, first,
                               {batch.inputs, batch.outputs, batch.count, batch.first_output + top,
                                batch.accumulate || first > 0});
    });
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA

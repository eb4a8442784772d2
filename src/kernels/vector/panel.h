#pragma once

#include "kernels/routines.h"
#include "kernels/vector/activations.h"

/// Products of quantized weights with many inputs, which arithmetic bounds. Weights are unpacked once into
/// panels, transposed so that each lane has a row of its own. Activations are then broadcast, scales apply to
/// whole vectors, and no sum ever crosses lanes.
namespace ggml_openvino::kernels::KERNELS_ISA {

constexpr int panel_vectors = 2;
constexpr int panel_rows = panel_vectors * lanes;
constexpr int panel_inputs = registers == 32 ? 6 : 4;

/// The panels in use stay in the second-level cache, and one tile's inputs in the first.
constexpr std::int64_t panel_spans = 8;
constexpr std::int64_t panels_at_once = 4;

/// One span of a panel.
struct Panel {
    Words codes[span / 4][panel_vectors];  ///< Four consecutive codes to a lane.
    Floats factors[16][panel_vectors];     ///< For small blocks, their eight scales.
};

static_assert(panels_at_once * panel_spans * sizeof(Panel) <= panel_bytes);

/// Stores `read(0)` to `read(lanes - 1)`, transposed, in column `v` of `to`.
template <typename Vector, typename Read>
ALWAYS_INLINE void store_transposed(Vector (*to)[panel_vectors], int v, const Read& read) {
    Floats square[lanes];
    UNROLLED for (int r = 0; r < lanes; ++r) {
        square[r] = as<Floats>(read(r));
    }
    transpose(square);
    UNROLLED for (int i = 0; i < lanes; ++i) {
        to[i][v] = as<Vector>(square[i]);
    }
}

/// Unpacks the span at `blocks[r]`, with `left` elements to go in its row, into lane r of column `v`.
template <Super F>
ALWAYS_INLINE void unpack_span(const typename F::Block* const* blocks, std::int64_t /*left*/, Panel& panel,
                               int v) {
    Factors factors[lanes];
    Words codes[lanes][span / width];
    for (int r = 0; r < lanes; ++r) {
        factors[r] = F::factors(*blocks[r]);
        UNROLLED for (int i = 0; i < span / width; ++i) {
            codes[r][i] = F::codes(*blocks[r], i * strips);
        }
    }
    for (int i = 0; i < span / width; ++i) {
        store_transposed(panel.codes + i * lanes, v, [&](int r) { return codes[r][i]; });
    }
    for (int i = 0; i < 16 / lanes; ++i) {
        store_transposed(panel.factors + i * lanes, v, [&](int r) { return factors[r].part[i]; });
    }
}

template <Small F>
ALWAYS_INLINE void unpack_span(const typename F::Block* const* blocks, std::int64_t left, Panel& panel,
                               int v) {
    const std::int64_t count = min(span, left) / 32;
    Half scales[span / 32][lanes];
    for (std::int64_t b = 0; b < count; ++b) {
        UNROLLED for (int r = 0; r < lanes; ++r) {
            scales[b][r] = blocks[r][b].d;
        }
    }
    for (std::int64_t b = 0; b < count; b += strips) {
        const std::int64_t step = block_step<F>(left - b * 32);
        store_transposed(panel.codes + b * 8, v, [&](int r) { return F::codes(blocks[r][b], step); });
    }
    for (std::int64_t b = 0; b < count; ++b) {
        panel.factors[b][v] = widen(scales[b]);
    }
}

/// Unpacks `columns` from `first` on of the rows from `top` on. The last row stands in for those past the
/// end.
template <Quantized F>
[[gnu::noinline]] void unpack(const Matrix weights, std::int64_t top, std::int64_t first,
                              std::int64_t columns, Panel* panel) {
    using Block = typename F::Block;
    constexpr int span_bytes = span / Block::elements * sizeof(Block);
    for (int v = 0; v < panel_vectors; ++v) {
        for (std::int64_t at = 0; at < columns; at += span) {
            const Block* blocks[lanes];
            for (int r = 0; r < lanes; ++r) {
                const std::byte* row =
                    weights.data + min(top + v * lanes + r, weights.rows - 1) * weights.stride;
                blocks[r] = reinterpret_cast<const Block*>(row) + (first + at) / Block::elements;
                UNROLLED for (int line = 0; line < span_bytes; line += 64) {
                    prefetch(blocks[r], lanes * weights.stride + line);
                }
            }
            unpack_span<F>(blocks, columns - at, panel[at / span], v);
        }
    }
}

template <int Inputs>
using Tile = Floats[Inputs][panel_vectors];

/// Adds to `sums` the products of the `Size` codes from `at` on, under their scale. For small blocks that
/// includes the activations' scale.
template <Quantized F, int Size, int Inputs>
ALWAYS_INLINE void add_codes(const Panel& panel, const Rounded* const (&x)[Inputs], std::size_t at,
                             Tile<Inputs>& sums) {
    using Arithmetic = typename F::Dot;
    const std::size_t group = at / F::group;
    typename Arithmetic::Sums dots[Inputs][panel_vectors];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        UNROLLED for (int v = 0; v < panel_vectors; ++v) {
            dots[t][v] =
                as<typename Arithmetic::Sums>(Words{} + (F::zero != 0 ? x[t]->corrections[group] : 0));
        }
    }
    UNROLLED for (int i = 0; i < Size / 4; ++i) {
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            const Words four = Words{} + load<std::uint32_t>(x[t]->codes + at, 4 * i);
            UNROLLED for (int v = 0; v < panel_vectors; ++v) {
                dots[t][v] = Arithmetic::add(dots[t][v], (panel.codes + at / 4)[i][v], four);
            }
        }
    }
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        UNROLLED for (int v = 0; v < panel_vectors; ++v) {
            const Floats scale =
                Super<F> ? panel.factors[group][v] : panel.factors[group][v] * x[t]->scales[group];
            sums[t][v] = fma(to_floats(Arithmetic::total(dots[t][v])), scale, sums[t][v]);
        }
    }
}

/// How many codes an integer sum can take: a group, or half of one.
template <Quantized F>
constexpr int sum_size = F::group / 2 * F::reach * 127 <= F::Dot::capacity ? F::group : F::group / 2;

template <Super F, int Inputs>
ALWAYS_INLINE void add_span(const Panel& panel, const Rounded* const (&x)[Inputs], std::int64_t /*left*/,
                            Tile<Inputs>& totals) {
    static_assert(F::zero == 0 || sum_size<F> == F::group, "a correction serves a whole group");
    Tile<Inputs> sums = {};
    if constexpr (F::has_minimums) {
        UNROLLED for (int i = 8; i < 16; ++i) {
            UNROLLED for (int t = 0; t < Inputs; ++t) {
                UNROLLED for (int v = 0; v < panel_vectors; ++v) {
                    sums[t][v] = fma(panel.factors[i][v], splat(as<float>(x[t]->corrections[i])), sums[t][v]);
                }
            }
        }
    }
    _Pragma("GCC unroll 1") for (std::size_t at = 0; at < span; at += sum_size<F>) {
        add_codes<F, sum_size<F>>(panel, x, at, sums);
    }
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        UNROLLED for (int v = 0; v < panel_vectors; ++v) {
            totals[t][v] = fma(sums[t][v], splat(x[t]->scales[0]), totals[t][v]);
        }
    }
}

template <Small F, int Inputs>
ALWAYS_INLINE void add_span(const Panel& panel, const Rounded* const (&x)[Inputs], std::int64_t left,
                            Tile<Inputs>& totals) {
    static_assert(sum_size<F> == F::group, "a correction serves a whole group");
    const std::int64_t end = min(span, left);
    _Pragma("GCC unroll 1") for (std::int64_t at = 0; at < end; at += F::group) {
        add_codes<F, F::group>(panel, x, at, totals);
    }
}

/// One panel, which holds `columns` from `first` on, times `Inputs` inputs. Writes at most `rows` results for
/// each.
template <Quantized F, int Inputs>
[[gnu::noinline]] void multiply_tile(const Panel* panel, std::int64_t rows, std::int64_t first,
                                     std::int64_t columns, const Batch& batch) {
    const Rounded* x[Inputs];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        x[t] = reinterpret_cast<const Rounded*>(batch.inputs[t]) + first / span;
        UNROLLED for (int line = 0; line < panel_rows; line += 16) {
            __builtin_prefetch(batch.outputs[t] + batch.first_output + line, 1);
        }
    }
    Tile<Inputs> totals = {};
    for (std::int64_t left = columns; left > 0; left -= span) {
        add_span<F>(*panel++, x, left, totals);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            ++x[t];
        }
    }
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        UNROLLED for (int v = 0; v < panel_vectors; ++v) {
            put(totals[t][v], batch.outputs[t] + batch.first_output + v * lanes, rows - v * lanes,
                batch.accumulate);
        }
    }
}

template <Quantized F>
void multiply_many(const Matrix& weights, const Batch& batch, std::byte* scratch) {
    auto* const panels = reinterpret_cast<Panel*>(scratch);
    for (std::int64_t top = 0; top < weights.rows; top += panels_at_once * panel_rows) {
        const std::int64_t rows = min(panels_at_once * panel_rows, weights.rows - top);
        for (std::int64_t first = 0; first < weights.columns; first += panel_spans * span) {
            const std::int64_t columns = min(panel_spans * span, weights.columns - first);
            const std::int64_t spans = (columns + span - 1) / span;
            for (std::int64_t row = 0; row < rows; row += panel_rows) {
                unpack<F>(weights, top + row, first, columns, panels + row / panel_rows * spans);
            }
            for (std::int64_t t = 0; t < batch.count; t += panel_inputs) {
                for (std::int64_t row = 0; row < rows; row += panel_rows) {
                    const Batch tile{batch.inputs + t, batch.outputs + t, batch.count - t,
                                     batch.first_output + top + row, batch.accumulate || first > 0};
                    with_count<panel_inputs>(tile.count, [&]<int Inputs>(Count<Inputs>) {
                        multiply_tile<F, Inputs>(panels + row / panel_rows * spans, rows - row, first,
                                                 columns, tile);
                    });
                }
            }
        }
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA

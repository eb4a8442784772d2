#pragma once

// The GEMM for quantized weights: matmuls with many inputs, as in a prompt, which arithmetic bounds. Weights
// are unpacked once into panels, transposed so that each lane has a row of its own. Activations are then
// broadcast, scales apply to whole vectors, and no sum ever crosses lanes.

#include "kernels/simd/activations.h"
#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

constexpr int panel_vectors = 2;
constexpr int panel_rows = panel_vectors * lanes;
constexpr int panel_inputs = registers == 32 ? 6 : 4;

/// The panels in use stay in the second-level cache, and one tile's inputs in the first.
constexpr std::int64_t panel_super_blocks = 8;
constexpr std::int64_t panels_at_once = 4;

/// One super-block of a panel.
template <int FactorCount>
struct Panel {
    Words codes[super_block / 4][panel_vectors];  ///< Four consecutive codes to a lane.
    Floats factors[FactorCount][panel_vectors];   ///< A scale for each group, then any minimums.
};

template <typename F>
using PanelOf = Panel<max(factor_count<F>, 16)>;

static_assert(panels_at_once * panel_super_blocks * sizeof(Panel<32>) <= panel_bytes);

/// All that still tells formats apart once they are in panels. Those of one kind share their tiles' code.
template <typename Arithmetic, Order CodeOrder, bool IsSuper, int Group, int SumSize, bool HasZero,
          bool HasMinimums>
struct PanelKind {
    using Dot = Arithmetic;
    static constexpr Order order = CodeOrder;
    static constexpr bool super = IsSuper;
    static constexpr int group = Group;
    static constexpr int sum_size = SumSize;
    static constexpr bool has_zero = HasZero;
    static constexpr bool has_minimums = HasMinimums;
    static_assert(!has_zero || sum_size == group, "a correction serves a whole group");
};

/// How many codes an integer sum can take: a group, or half of one.
template <Quantized F>
constexpr int sum_size = F::group / 2 * F::reach * 127 <= F::Dot::capacity ? F::group : F::group / 2;

template <Quantized F>
using PanelKindOf =
    PanelKind<typename F::Dot, F::order, Super<F>, F::group, sum_size<F>, F::zero != 0, F::has_minimums>;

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

/// Unpacks the super-block at `blocks[r]`, with `left` elements to go in its row, into lane r of column `v`.
template <Super F>
ALWAYS_INLINE void unpack_super_block(const typename F::Block* const* blocks, std::int64_t /*left*/,
                                      PanelOf<F>& panel, int v) {
    Factors<factor_count<F>> factors[lanes];
    Words codes[lanes][super_block / width];
    for (int r = 0; r < lanes; ++r) {
        factors[r] = F::factors(*blocks[r]);
        read_codes<F>(*blocks[r], codes[r]);
    }
    for (int i = 0; i < super_block / width; ++i) {
        store_transposed(panel.codes + i * lanes, v, [&](int r) { return codes[r][i]; });
    }
    for (int i = 0; i < Factors<factor_count<F>>::parts; ++i) {
        store_transposed(panel.factors + i * lanes, v, [&](int r) { return factors[r].part[i]; });
    }
}

template <Small F>
ALWAYS_INLINE void unpack_super_block(const typename F::Block* const* blocks, std::int64_t left,
                                      PanelOf<F>& panel, int v) {
    const std::int64_t count = min(super_block, left);
    decltype(scale_at<F>(*blocks, 0)) scales[super_block / F::group][lanes];
    [[maybe_unused]] Half minimums[super_block / F::group][lanes];
    for (std::int64_t g = 0; g < count / F::group; ++g) {
        UNROLLED for (int r = 0; r < lanes; ++r) {
            scales[g][r] = scale_at<F>(blocks[r], g * F::group);
            if constexpr (F::has_minimums) {
                minimums[g][r] = blocks[r][g].m;
            }
        }
    }
    for (std::int64_t at = 0; at < count; at += run_elements<F>) {
        Pair codes[lanes];
        for (int r = 0; r < lanes; ++r) {
            codes[r] = codes_at<F>(blocks[r], at, left - at);
        }
        ROLLED for (int i = 0; i < run_vectors<F>; ++i) {
            store_transposed(panel.codes + at / 4 + i * lanes, v,
                             [&](int r) { return load<Words>(codes + r, i * width); });
        }
    }
    for (std::int64_t g = 0; g < count / F::group; ++g) {
        panel.factors[g][v] = widen(scales[g]);
        if constexpr (F::has_minimums) {
            panel.factors[super_block / F::group + g][v] = widen(minimums[g]);
        }
    }
}

/// Unpacks `columns` from `first` on of the rows from `top` on. The last row stands in for those past the
/// end.
template <Quantized F>
[[gnu::noinline]] void unpack(const Matrix weights, std::int64_t top, std::int64_t first,
                              std::int64_t columns, PanelOf<F>* panel) {
    using Block = typename F::Block;
    constexpr int super_block_bytes = super_block / Block::elements * sizeof(Block);
    for (int v = 0; v < panel_vectors; ++v) {
        for (std::int64_t at = 0; at < columns; at += super_block) {
            const Block* blocks[lanes];
            for (int r = 0; r < lanes; ++r) {
                const std::byte* row =
                    weights.data + min(top + v * lanes + r, weights.rows - 1) * weights.stride;
                blocks[r] = reinterpret_cast<const Block*>(row) + (first + at) / Block::elements;
                UNROLLED for (int line = 0; line < super_block_bytes; line += 64) {
                    prefetch(blocks[r], lanes * weights.stride + line);
                }
            }
            unpack_super_block<F>(blocks, columns - at, panel[at / super_block], v);
        }
    }
}

template <int Inputs>
using Tile = Floats[Inputs][panel_vectors];

/// Adds to `sums` the products of one integer sum's codes from `at` on, under their scale. For small blocks
/// that includes the activations' scale.
template <typename K, int Inputs>
ALWAYS_INLINE void add_codes(const PanelOf<K>& panel, const Rounded* const (&x)[Inputs], std::size_t at,
                             Tile<Inputs>& sums) {
    using Arithmetic = typename K::Dot;
    const std::size_t group = at / K::group;
    typename Arithmetic::Sums dots[Inputs][panel_vectors];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        UNROLLED for (int v = 0; v < panel_vectors; ++v) {
            dots[t][v] =
                as<typename Arithmetic::Sums>(Words{} + (K::has_zero ? x[t]->corrections[group] : 0));
        }
    }
    const std::size_t first = place(K::order, at / K::sum_size * K::sum_size);
    UNROLLED for (int i = 0; i < K::sum_size; i += 4) {
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            const Words four = Words{} + load<std::uint32_t>(x[t]->codes + first, place(K::order, i));
            UNROLLED for (int v = 0; v < panel_vectors; ++v) {
                dots[t][v] =
                    Arithmetic::add(dots[t][v], (panel.codes + first / 4)[place(K::order, i) / 4][v], four);
            }
        }
    }
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        UNROLLED for (int v = 0; v < panel_vectors; ++v) {
            const Floats scale =
                K::super ? panel.factors[group][v] : panel.factors[group][v] * x[t]->scales[at / 32];
            sums[t][v] = fma(to_floats(Arithmetic::total(dots[t][v])), scale, sums[t][v]);
        }
    }
}

template <typename K, int Inputs>
ALWAYS_INLINE void add_minimum(const PanelOf<K>& panel, const Rounded* const (&x)[Inputs], std::size_t group,
                               Tile<Inputs>& sums) {
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        const Floats sum = splat(x[t]->offsets[group]);
        UNROLLED for (int v = 0; v < panel_vectors; ++v) {
            sums[t][v] = fma(panel.factors[super_block / K::group + group][v], sum, sums[t][v]);
        }
    }
}

template <typename K, int Inputs>
    requires K::super
ALWAYS_INLINE void add_super_block(const PanelOf<K>& panel, const Rounded* const (&x)[Inputs],
                                   std::int64_t /*left*/, Tile<Inputs>& totals) {
    Tile<Inputs> sums = {};
    if constexpr (K::has_minimums) {
        _Pragma("GCC unroll 8") for (int group = 0; group < super_block / K::group; ++group) {
            add_minimum<K>(panel, x, group, sums);
        }
    }
    ROLLED for (std::size_t at = 0; at < super_block; at += K::sum_size) {
        add_codes<K>(panel, x, at, sums);
    }
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        UNROLLED for (int v = 0; v < panel_vectors; ++v) {
            totals[t][v] = fma(sums[t][v], splat(x[t]->scales[0]), totals[t][v]);
        }
    }
}

template <typename K, int Inputs>
    requires(!K::super)
ALWAYS_INLINE void add_super_block(const PanelOf<K>& panel, const Rounded* const (&x)[Inputs],
                                   std::int64_t left, Tile<Inputs>& totals) {
    const std::int64_t end = min(super_block, left);
    if constexpr (K::has_minimums) {
        ROLLED for (std::int64_t group = 0; group < end / K::group; ++group) {
            add_minimum<K>(panel, x, group, totals);
        }
    }
    ROLLED for (std::int64_t at = 0; at < end; at += K::sum_size) {
        add_codes<K>(panel, x, at, totals);
    }
}

/// One panel, which holds `columns` from `first` on, times `Inputs` inputs. Writes at most `rows` results for
/// each.
template <typename K, int Inputs>
[[gnu::noinline]] void gemm_tile(const PanelOf<K>* panel, std::int64_t rows, std::int64_t first,
                                 std::int64_t columns, const Batch& batch) {
    const Rounded* x[Inputs];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        x[t] = reinterpret_cast<const Rounded*>(batch.inputs[t]) + first / super_block;
        UNROLLED for (int line = 0; line < panel_rows; line += 16) {
            __builtin_prefetch(batch.outputs[t] + batch.first_output + line, 1);
        }
    }
    Tile<Inputs> totals = {};
    for (std::int64_t left = columns; left > 0; left -= super_block) {
        add_super_block<K>(*panel++, x, left, totals);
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
void gemm(const Matrix& weights, const Batch& batch, std::byte* scratch) {
    auto* const panels = reinterpret_cast<PanelOf<F>*>(scratch);
    for (std::int64_t top = 0; top < weights.rows; top += panels_at_once * panel_rows) {
        const std::int64_t rows = min(panels_at_once * panel_rows, weights.rows - top);
        for (std::int64_t first = 0; first < weights.columns; first += panel_super_blocks * super_block) {
            const std::int64_t columns = min(panel_super_blocks * super_block, weights.columns - first);
            const std::int64_t super_blocks = (columns + super_block - 1) / super_block;
            for (std::int64_t row = 0; row < rows; row += panel_rows) {
                unpack<F>(weights, top + row, first, columns, panels + row / panel_rows * super_blocks);
            }
            for (std::int64_t t = 0; t < batch.count; t += panel_inputs) {
                for (std::int64_t row = 0; row < rows; row += panel_rows) {
                    const Batch tile{batch.inputs + t, batch.outputs + t, batch.count - t,
                                     batch.first_output + top + row, batch.accumulate || first > 0};
                    with_count<panel_inputs>(tile.count, [&]<int Inputs>(Count<Inputs>) {
                        gemm_tile<PanelKindOf<F>, Inputs>(panels + row / panel_rows * super_blocks,
                                                          rows - row, first, columns, tile);
                    });
                }
            }
        }
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA

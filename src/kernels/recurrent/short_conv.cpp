// Each tile of the input is transposed first, so that the sums run along the channels.

#include "kernels/recurrent/short_conv.h"

#include <algorithm>

#include "base/error.h"
#include "kernels/operands.h"
#include "kernels/parallel/scratch.h"
#include "kernels/parallel/tasks.h"
#include "kernels/rows/copy.h"
#include "kernels/simd/vectorized.h"

namespace ggml_openvino::kernels {
namespace {

/// Elements of the input that repay waking a thread.
constexpr std::int64_t grain = 8192;

constexpr std::int64_t tile_channels = 256;
constexpr std::int64_t tile_tokens = 64;

/// Floats from one row of a tile to the next. The spare ones spread a column over the cache's sets.
constexpr std::int64_t stride = tile_channels + 16;

struct Tile {
    std::int64_t channel;
    std::int64_t token;
    std::int64_t sequence;
};

/// Gives `to` a row for each of so many columns of `from`, with the elements of the tile's channels.
void transpose_into(Isa isa, const View& from, const Tile& tile, std::int64_t channels, std::int64_t columns,
                    float* to) {
    const std::array<std::int64_t, 4> shape{channels, columns, 1, 1};
    copy({.isa = isa},
         {from.row(tile.channel, tile.sequence) + tile.token * from.nb[0],
          from.format,
          shape,
          {from.nb[1], from.nb[0]}},
         {reinterpret_cast<std::byte*>(to), Format::f32, shape, {sizeof(float), stride * sizeof(float)}});
}

constexpr std::int64_t usual_taps = 4;

/// For one token, the input is laid out as the weights are.
void convolve_token(const float* x, const float* weights, float* y, std::int64_t channels) {
#pragma omp simd
    for (std::int64_t c = 0; c < channels; ++c) {
        const auto product = [&](std::int64_t tap) {
            return x[usual_taps * c + tap] * weights[usual_taps * c + tap];
        };
        y[c] = product(0) + product(1) + product(2) + product(3);
    }
}

void convolve(Isa isa, const View& x, const View& weights, const View& result, const Tile& tile) {
    const std::int64_t taps = weights.ne[0];
    const std::int64_t channels = std::min(tile_channels, result.ne[0] - tile.channel);
    const std::int64_t tokens = std::min(tile_tokens, result.ne[1] - tile.token);
    if (taps == usual_taps && x.ne[0] == taps && is_packed_f32(x, 2) && is_packed_f32(weights, 2)) {
        vectorized(isa, [&] {
            convolve_token(floats(x.row(tile.channel, tile.sequence)), floats(weights.row(tile.channel)),
                           floats(result.row(0, tile.sequence)) + tile.channel, channels);
        });
        return;
    }
    const Scratch scratch((2 * taps - 1 + tokens) * stride * std::int64_t{sizeof(float)});
    float* const factors = scratch.floats();
    float* const window = factors + taps * stride;
    transpose_into(isa, weights, {tile.channel, 0, 0}, channels, taps, factors);
    transpose_into(isa, x, tile, channels, taps - 1 + tokens, window);
    const auto sum_taps = [&](std::int64_t t) {
        float* const y = floats(result.row(tile.token + t, tile.sequence)) + tile.channel;
        std::fill_n(y, channels, 0.0F);
        for (std::int64_t tap = 0; tap < taps; ++tap) {
#pragma omp simd
            for (std::int64_t c = 0; c < channels; ++c) {
                y[c] += window[(t + tap) * stride + c] * factors[tap * stride + c];
            }
        }
    };
    for (std::int64_t t = 0; t < tokens; ++t) {
        vectorized(isa, [&] { sum_taps(t); });
    }
}

}  // namespace

void short_conv(const Machine& machine, const View& x, const View& weights, const View& result) {
    if (result.empty()) {
        return;
    }
    check_rows("result", result, {});
    const std::int64_t taps = weights.ne[0];
    if (taps < 1 || x.ne[0] < taps - 1 + result.ne[1] || std::min(x.ne[1], weights.ne[1]) < result.ne[0] ||
        x.ne[2] < result.ne[2] || x.empty() || weights.empty()) {
        throw Error("a convolution of {} taps cannot make {} tokens of {} channels from {} of {}", taps,
                    result.ne[1], result.ne[0], x.ne[0], x.ne[1]);
    }
    const std::int64_t across = ceil_div(result.ne[1], tile_tokens);
    const std::int64_t down = ceil_div(result.ne[0], tile_channels);
    run_tasks(machine, threads_for(machine, x.ne[0] * x.rows(), grain), across * down * result.ne[2],
              [&](std::int64_t task) {
                  convolve(machine.isa, x, weights, result,
                           {task / across % down * tile_channels, task % across * tile_tokens,
                            task / across / down});
              });
}

}  // namespace ggml_openvino::kernels

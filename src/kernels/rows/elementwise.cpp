// Each kernel is a function on rows of f32, which `map_rows` applies.

#include "kernels/rows/elementwise.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/error.h"
#include "kernels/operands.h"
#include "kernels/rows/ids.h"
#include "kernels/rows/map_rows.h"

namespace ggml_openvino::kernels {
namespace {

template <typename Op>
void combine(const Machine& machine, const View& a, const View& b, const View& result) {
    const std::int64_t size = result.ne[0];
    const std::int64_t period = b.ne[0];
    const auto body = [=](const RowIndex&, float* y, const float* x, const float* other) {
        if (period == 1) {
            std::transform(x, x + size, y, [only = *other](float value) { return Op{}(value, only); });
            return;
        }
        for (std::int64_t start = 0; start < size; start += period) {
            std::transform(x + start, x + start + period, other, y + start, Op{});
        }
    };
    map_rows(machine, result, body, a, b);
}

/// Turns `count` pairs of channels, which are `step` from one another and `distance` within.
template <std::int64_t step>
void turn(const float* x, const float* cosines, const float* sines, float* y, std::int64_t count,
          std::int64_t distance) {
#pragma omp simd
    for (std::int64_t i = 0; i < count * step; i += step) {
        const float first = x[i];
        const float second = x[i + distance];
        y[i] = first * cosines[i] + second * sines[i];
        y[i + distance] = second * cosines[i + distance] + first * sines[i + distance];
    }
}

}  // namespace

void add(const Machine& machine, const View& a, const View& b, const View& result) {
    combine<std::plus<>>(machine, a, b, result);
}

void sub(const Machine& machine, const View& a, const View& b, const View& result) {
    combine<std::minus<>>(machine, a, b, result);
}

void mul(const Machine& machine, const View& a, const View& b, const View& result) {
    combine<std::multiplies<>>(machine, a, b, result);
}

void divide(const Machine& machine, const View& a, const View& b, const View& result) {
    combine<std::divides<>>(machine, a, b, result);
}

void negate(const Machine& machine, const View& x, const View& result) {
    map_elements(machine, x, result, std::negate<>());
}

void square(const Machine& machine, const View& x, const View& result) {
    map_elements(machine, x, result, [](float value) { return value * value; });
}

void square_root(const Machine& machine, const View& x, const View& result) {
    map_elements(machine, x, result, [](float value) { return std::sqrt(value); });
}

void exponential(const Machine& machine, const View& x, const View& result) {
    map_elements(machine, x, result, [](float value) { return std::exp(value); });
}

void repeat(const Machine& machine, const View& x, const View& result) {
    const auto body = [&](const RowIndex&, float* y, const float* row) {
        if (x.ne[0] == 1) {
            std::fill_n(y, result.ne[0], *row);
            return;
        }
        for (std::int64_t start = 0; start < result.ne[0]; start += x.ne[0]) {
            std::copy_n(row, x.ne[0], y + start);
        }
    };
    map_rows(machine, result, body, x);
}

void fill(const Machine& machine, float value, const View& result) {
    map_rows(machine, result, [&](const RowIndex&, float* y) { std::fill_n(y, result.ne[0], value); });
}

void scale(const Machine& machine, const View& x, float factor, float bias, const View& result) {
    map_elements(machine, x, result, [=](float value) { return value * factor + bias; });
}

void clamp(const Machine& machine, const View& x, float least, float most, const View& result) {
    map_elements(machine, x, result, [=](float value) { return std::max(std::min(value, most), least); });
}

void add_id(const Machine& machine, const View& x, const View& biases, const View& ids, const View& result) {
    if (!result.empty()) {
        check_ids(ids, biases.ne[1], IdKind::expert);
    }
    const std::int64_t size = result.ne[0];
    const auto body = [&](const RowIndex& index, float* y, const float* row) {
        if (const std::int64_t expert = id_at(ids, index[0], index[1]); expert != skipped_expert) {
            const F32Rows rows(machine, biases);
            std::transform(row, row + size, rows.read({expert, 0, 0}), y, std::plus<>());
        } else if (y != row) {
            std::copy_n(row, size, y);
        }
    };
    map_rows(machine, result, body, x);
}

void rope(const Machine& machine, const View& x, const View& cos_sin, const RopePairs& pairs,
          const View& result) {
    if (result.empty()) {
        return;
    }
    const std::int64_t size = result.ne[0];
    if (pairs.first_channel < 0 || pairs.count < 0 || pairs.first_channel + 2 * pairs.count > size) {
        throw Error("RoPE turns {} pairs from channel {} on, in a head of {}", pairs.count,
                    pairs.first_channel, size);
    }
    check_packed("cosines and sines", cos_sin, result.ne[2] * 2 * size);
    const auto body = [&](const RowIndex& index, float* y, const float* row) {
        const std::int64_t first = pairs.first_channel;
        if (y != row) {
            std::copy_n(row, first, y);
            std::copy(row + first + 2 * pairs.count, row + size, y + first + 2 * pairs.count);
        }
        const float* cosines = floats(cos_sin.data) + index[1] * 2 * size + first;
        if (pairs.adjacent) {
            turn<2>(row + first, cosines, cosines + size, y + first, pairs.count, 1);
        } else {
            turn<1>(row + first, cosines, cosines + size, y + first, pairs.count, pairs.count);
        }
    };
    map_rows(machine, result, body, x);
}

}  // namespace ggml_openvino::kernels

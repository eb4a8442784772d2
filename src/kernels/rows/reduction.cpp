// Sums run in several lanes, so their order is fixed by the row's length alone.

#include "kernels/rows/reduction.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "kernels/rows/map_rows.h"
#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels {
namespace {

constexpr float lowest = std::numeric_limits<float>::lowest();

float sum_of(const float* row, std::int64_t size) {
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
    for (std::int64_t i = 0; i < size; ++i) {
        sum += row[i];
    }
    return sum;
}

float sum_of_squares(const float* row, std::int64_t size) {
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
    for (std::int64_t i = 0; i < size; ++i) {
        sum += row[i] * row[i];
    }
    return sum;
}

void divide_row(const float* row, std::int64_t size, float divisor, float* y) {
    std::transform(row, row + size, y, [factor = 1 / divisor](float value) { return value * factor; });
}

void normalize(const float* row, std::int64_t size, float epsilon, float* y) {
    divide_row(row, size, std::sqrt(sum_of_squares(row, size) / static_cast<float>(size) + epsilon), y);
}

float plain_softmax(const Scores& scores, RunningSoftmax& running) {
    const std::span values(scores.values, static_cast<std::size_t>(scores.count));
    for (std::size_t i = 0; i < values.size(); ++i) {
        const float bias = scores.mask != nullptr ? scores.mask[i] : 0;
        values[i] = bias < lowest ? bias : values[i] * scores.scale + bias;
        running.peak = std::max(running.peak, values[i]);
    }
    for (float& value : values) {
        value = std::exp(value - running.peak);
        running.total += value;
    }
    return 0;
}

/// Orders as the numbers do, and gives a NaN a place too, without which a sort is undefined.
std::uint32_t rank_of(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value + 0.0F);  // The sum makes -0 positive.
    return bits >> 31U != 0 ? ~bits : bits | 1U << 31U;
}

}  // namespace

void rms_norm(const Machine& machine, const View& x, float epsilon, const View& result) {
    const auto body = [&](const RowIndex&, float* y, const float* row) {
        normalize(row, x.ne[0], epsilon, y);
    };
    map_rows(machine, result, body, x);
}

void layer_norm(const Machine& machine, const View& x, float epsilon, const View& result) {
    const std::int64_t size = result.ne[0];
    const auto body = [=](const RowIndex&, float* y, const float* row) {
        const float mean = sum_of(row, size) / static_cast<float>(size);
        std::transform(row, row + size, y, [=](float value) { return value - mean; });
        normalize(y, size, epsilon, y);
    };
    map_rows(machine, result, body, x);
}

void l2_norm(const Machine& machine, const View& x, float least, const View& result) {
    const std::int64_t size = result.ne[0];
    const auto body = [=](const RowIndex&, float* y, const float* row) {
        divide_row(row, size, std::max(std::sqrt(sum_of_squares(row, size)), least), y);
    };
    map_rows(machine, result, body, x);
}

void sum_rows(const Machine& machine, const View& x, const View& result) {
    if (x.empty()) {
        map_rows(machine, result, [](const RowIndex&, float* y) { *y = 0; });
    } else {
        map_rows(
            machine, result, [&](const RowIndex&, float* y, const float* row) { *y = sum_of(row, x.ne[0]); },
            x);
    }
}

void softmax(const Machine& machine, const View& x, const std::optional<View>& mask, float scale,
             const View& result) {
    const std::int64_t size = result.ne[0];
    const std::int64_t padded = round_up(size * std::int64_t{sizeof(float)}, vector_bytes);
    const auto weigh = machine.isa == Isa::reference ? plain_softmax : routines(machine.isa)->softmax;
    const auto body = [&](const RowIndex&, float* y, const float* row, const float* biases = nullptr) {
        // The routine reads and writes whole vectors.
        const Scratch scratch(2 * padded);
        float* const values = scratch.floats();
        float* const own_biases = biases != nullptr ? floats(scratch.bytes() + padded) : nullptr;
        std::copy_n(row, size, values);
        std::copy_n(biases, biases != nullptr ? size : 0, own_biases);
        RunningSoftmax running{lowest, 0};
        weigh({values, own_biases, size, scale, 0, 1}, running);
        divide_row(values, size, running.total, y);
    };
    if (mask) {
        map_rows(machine, result, body, x, *mask);
    } else {
        map_rows(machine, result, body, x);
    }
}

void argsort(const Machine& machine, const View& x, bool descending, const View& result) {
    if (result.empty()) {
        return;
    }
    const auto size = static_cast<std::size_t>(x.ne[0]);
    const auto sort_rows = [&](std::int64_t begin, std::int64_t end) {
        const F32Rows rows(machine, x);
        const Scratch scratch(x.ne[0] * std::int64_t{sizeof(std::uint64_t)});
        const std::span keys(reinterpret_cast<std::uint64_t*>(scratch.bytes()), size);
        for (std::int64_t row = begin; row < end; ++row) {
            const RowIndex index = locate(result, row);
            const float* values = rows.read(index);
            for (std::size_t i = 0; i < size; ++i) {
                keys[i] = std::uint64_t{descending ? ~rank_of(values[i]) : rank_of(values[i])} << 32U | i;
            }
            std::ranges::sort(keys);
            std::byte* to = result.row(index[0], index[1], index[2]);
            for (const std::uint64_t key : keys) {
                const auto place = static_cast<std::uint32_t>(key);
                std::memcpy(to, &place, sizeof place);
                to += result.nb[0];
            }
        }
    };
    // Sorting an element takes as long as copying some dozens.
    run_ranges(machine, threads_for(machine, x.ne[0] * x.rows(), row_grain / 32), x.rows(), sort_rows);
}

}  // namespace ggml_openvino::kernels

#include "kernels/elementwise.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <tuple>

#include "kernels/convert.h"
#include "kernels/ids.h"
#include "kernels/routines.h"
#include "kernels/scratch.h"
#include "kernels/tasks.h"

namespace ggml_openvino::kernels {
namespace {

/// Elements that repay waking a thread.
constexpr std::int64_t grain = 16384;

/// A view's rows as packed floats: where they lie if they are that, else by way of scratch.
class Rows {
public:
    Rows(const Machine& machine, const View& view)
        : isa_(machine.isa),
          view_(view),
          direct_(view.format == Format::f32 && has_packed_rows(view)),
          scratch_(direct_ ? 0 : view.ne[0] * std::int64_t{sizeof(float)}) {}

    /// Repeats along the outer axes.
    [[nodiscard]] const float* read(Index index) const {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            index[axis] = view_.ne[axis + 1] == 1 ? 0 : index[axis] % view_.ne[axis + 1];
        }
        if (!direct_) {
            convert(isa_, run(index), run_of(scratch_.floats()), view_.ne[0]);
        }
        return floats(index);
    }

    template <typename Fill>
    void write(const Index& index, const Fill& fill) const {
        fill(floats(index));
        if (!direct_) {
            convert(isa_, run_of(scratch_.floats()), run(index), view_.ne[0]);
        }
    }

private:
    [[nodiscard]] Run run(const Index& index) const { return run_at(view_, 0, index[0], index[1], index[2]); }
    [[nodiscard]] float* floats(const Index& index) const {
        return direct_ ? reinterpret_cast<float*>(view_.row(index[0], index[1], index[2]))
                       : scratch_.floats();
    }

    Isa isa_;
    const View& view_;
    bool direct_;
    Scratch scratch_;
};

/// Calls `body(index, out, in...)` for each row of the result.
template <typename Body, typename... Views>
void map_rows(const Machine& machine, const View& result, const Body& body, const Views&... sources) {
    if (result.empty()) {
        return;
    }
    const auto map_range = [&](std::int64_t begin, std::int64_t end) {
        // An array, since scratch must be given back in the reverse order of borrowing.
        const std::array rows{Rows(machine, result), Rows(machine, sources)...};
        std::apply(
            [&](const Rows& out, const auto&... in) {
                for (std::int64_t row = begin; row < end; ++row) {
                    const Index index = locate(result, row);
                    out.write(index, [&](float* y) { body(index, y, in.read(index)...); });
                }
            },
            rows);
    };
    run_ranges(machine, threads_for(machine, result.ne[0] * result.rows(), grain), result.rows(), map_range);
}

template <typename Op>
void combine(const Machine& machine, const View& a, const View& b, const View& result) {
    const std::int64_t size = result.ne[0];
    const std::int64_t period = b.ne[0];
    const auto body = [=](const Index&, float* y, const float* x, const float* other) {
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

void plain_swiglu(const float* gate, const float* linear, float* result, std::int64_t count) {
    std::transform(gate, gate + count, linear, result,
                   [](float g, float x) { return g / (1 + std::exp(-g)) * x; });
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

void mul(const Machine& machine, const View& a, const View& b, const View& result) {
    combine<std::multiplies<>>(machine, a, b, result);
}

void add_id(const Machine& machine, const View& x, const View& biases, const View& ids, const View& result) {
    if (!result.empty()) {
        check_ids(ids, biases.ne[1], IdKind::expert);
    }
    const std::int64_t size = result.ne[0];
    const auto body = [&](const Index& index, float* y, const float* row) {
        if (const std::int64_t expert = id_at(ids, index[0], index[1]); expert != skipped_expert) {
            const Rows rows(machine, biases);
            std::transform(row, row + size, rows.read({expert, 0, 0}), y, std::plus<>());
        } else if (y != row) {
            std::copy_n(row, size, y);
        }
    };
    map_rows(machine, result, body, x);
}

void rms_norm(const Machine& machine, const View& x, float epsilon, const View& result) {
    const std::int64_t size = result.ne[0];
    const auto body = [=](const Index&, float* y, const float* row) {
        float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
        for (std::int64_t i = 0; i < size; ++i) {
            sum += row[i] * row[i];
        }
        const float scale = 1 / std::sqrt(sum / static_cast<float>(size) + epsilon);
        std::transform(row, row + size, y, [=](float value) { return value * scale; });
    };
    map_rows(machine, result, body, x);
}

void swiglu(const Machine& machine, const View& gate, const View& linear, const View& result) {
    const auto apply = machine.isa == Isa::reference ? plain_swiglu : routines(machine.isa)->swiglu;
    const auto body = [&](const Index&, float* y, const float* g, const float* x) {
        apply(g, x, y, result.ne[0]);
    };
    map_rows(machine, result, body, gate, linear);
}

void rotate(const Machine& machine, const View& x, const float* waves, const Pairs& pairs,
            const View& result) {
    const std::int64_t size = result.ne[0];
    const auto body = [&](const Index& index, float* y, const float* row) {
        const std::int64_t first = pairs.first_channel;
        if (y != row) {
            std::copy_n(row, first, y);
            std::copy(row + first + 2 * pairs.count, row + size, y + first + 2 * pairs.count);
        }
        const float* cosines = waves + index[1] * 2 * size + first;
        if (pairs.adjacent) {
            turn<2>(row + first, cosines, cosines + size, y + first, pairs.count, 1);
        } else {
            turn<1>(row + first, cosines, cosines + size, y + first, pairs.count, pairs.count);
        }
    };
    map_rows(machine, result, body, x);
}

}  // namespace ggml_openvino::kernels

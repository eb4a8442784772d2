#pragma once

// Makes a kernel of a function on rows of f32. It sees to strides, formats, empty tensors and threads.

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>

#include "kernels/parallel/scratch.h"
#include "kernels/parallel/tasks.h"
#include "kernels/rows/convert.h"
#include "kernels/simd/vectorized.h"

namespace ggml_openvino::kernels {

/// Elements that repay waking a thread.
constexpr std::int64_t row_grain = 16384;

/// A view's rows as packed floats: where they lie if they are that, else by way of scratch.
class F32Rows {
public:
    F32Rows(const Machine& machine, const View& view)
        : isa_(machine.isa),
          view_(view),
          direct_(view.format == Format::f32 && has_packed_rows(view)),
          scratch_(direct_ ? 0 : view.ne[0] * std::int64_t{sizeof(float)}) {}

    /// Repeats along the outer axes.
    [[nodiscard]] const float* read(RowIndex index) const {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (const std::int64_t size = view_.ne[axis + 1]; index[axis] >= size) {
                index[axis] = size == 1 ? 0 : index[axis] % size;
            }
        }
        if (!direct_) {
            convert(isa_, run(index), run_of(scratch_.floats()), view_.ne[0]);
        }
        return floats(index);
    }

    template <typename Fill>
    void write(const RowIndex& index, const Fill& fill) const {
        fill(floats(index));
        if (!direct_) {
            convert(isa_, run_of(scratch_.floats()), run(index), view_.ne[0]);
        }
    }

private:
    [[nodiscard]] Run run(const RowIndex& index) const {
        return run_at(view_, 0, index[0], index[1], index[2]);
    }
    [[nodiscard]] float* floats(const RowIndex& index) const {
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
        const std::array rows{F32Rows(machine, result), F32Rows(machine, sources)...};
        std::apply(
            [&](const F32Rows& out, const auto&... in) {
                vectorized(machine.isa, [&] {
                    RowIndex index = locate(result, begin);
                    for (std::int64_t row = begin; row < end; ++row, advance(result, index)) {
                        out.write(index, [&](float* y) { body(index, y, in.read(index)...); });
                    }
                });
            },
            rows);
    };
    run_ranges(machine, threads_for(machine, result.ne[0] * result.rows(), row_grain), result.rows(),
               map_range);
}

/// Each element of the result is `function` of that of `x`.
template <typename Function>
void map_elements(const Machine& machine, const View& x, const View& result, const Function& function) {
    const auto body = [&](const RowIndex&, float* y, const float* row) {
        std::transform(row, row + result.ne[0], y, function);
    };
    map_rows(machine, result, body, x);
}

}  // namespace ggml_openvino::kernels

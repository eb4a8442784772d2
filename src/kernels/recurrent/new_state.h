#pragma once

// ggml's scans leave their new state after their outputs, from where llama.cpp copies it to its cache. A
// kernel that is told that place, as `next`, writes there at once if it can.

#include <cstdint>
#include <optional>

#include "base/error.h"
#include "kernels/operands.h"
#include "kernels/rows/copy.h"

namespace ggml_openvino::kernels {

class NewState {
public:
    /// `result` is packed, and starts with so many outputs. Throws unless the rest of it fills `next`.
    NewState(const View& result, std::int64_t outputs, const std::optional<View>& next)
        : tail_{result.data + outputs * std::int64_t{sizeof(float)},
                Format::f32,
                {result.ne[0] * result.rows() - outputs, 1, 1, 1},
                {sizeof(float)}},
          next_(next),
          is_direct_(next && is_packed_f32(*next)) {
        if (next && next->ne[0] * next->rows() != tail_.ne[0]) {
            throw Error("a scan's new state does not fill the {} elements for it",
                        next->ne[0] * next->rows());
        }
    }

    [[nodiscard]] float* data() const { return floats(is_direct_ ? next_->data : tail_.data); }
    [[nodiscard]] std::int64_t size() const { return tail_.ne[0]; }

    /// After the scan.
    void store(const Machine& machine) const {
        if (next_ && !is_direct_) {
            copy(machine, tail_, *next_);
        }
    }

private:
    View tail_;
    const std::optional<View>& next_;
    bool is_direct_;
};

}  // namespace ggml_openvino::kernels

#pragma once

#include <map>
#include <string>
#include <vector>

#include "lower/call.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

/// The extension op being put together. OpenVINO spends more on a node than a light kernel takes for one
/// token, so neighbouring steps share a node: at most one heavy kernel, and the light ones around it.
class Group {
public:
    [[nodiscard]] bool has_heavy_step() const { return !heavy_kernel_.empty(); }

    /// The slot for a value from outside.
    int take(const Value& value);

    /// The slot for the reference at this place in the frame.
    int refer(std::size_t place);

    /// A new slot, which is scratch unless it is exported.
    int make(Operand contents);

    /// Has `close` return the slot's value.
    void export_slot(int slot, std::vector<std::int64_t> shape);

    void add(Step step);

    void touch_state() { call_.ordered = true; }

    /// Makes the op and starts afresh. `token` moves on if the op touches state.
    std::map<int, Value> close(const Value& frame, Value& token);

private:
    int add_slot(Slot slot);

    Call call_;
    std::map<int, Value> inputs_;
    std::string heavy_kernel_;
};

}  // namespace ggml_openvino::lower

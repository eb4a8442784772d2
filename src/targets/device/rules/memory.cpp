// The ops that move rows, where it matters how this target holds memory.

#include <array>
#include <optional>

#include "lower/rule.h"
#include "targets/device/builder.h"
#include "targets/device/rules/rules.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using graph::Node;

/// Only the states of the batch's sequences are copied, and not those of every slot.
bool rows_of_resident_state(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const std::optional<Value> rows = builder.read_resident_rows(node);
    if (rows) {
        l.write(node.result, *rows);
    }
    return rows.has_value();
}

/// If the binding can read the ids, only the new rows leave the model, and not the whole KV cache.
bool rows_to_known_places(DeviceBuilder& builder, Lowering& /*l*/, const Node& node) {
    const auto [rows, ids] = unpack<2>(node.sources);
    if (!builder.is_known_ahead(ids)) {
        return false;
    }
    builder.write_rows(node.result, rows, ids);
    return true;
}

/// Where the two shapes have their padding in different places, a reshape will not do.
bool copy_around_padding(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const graph::TensorId x = node.sources[0];
    if (l.sizes().reshapes(x, node.result)) {
        return false;
    }
    l.write(node.result, builder.reshaped(l.read(x), x, node.result));
    return true;
}

constexpr std::array table{
    DeviceRule{"GET_ROWS", rows_of_resident_state}, DeviceRule{"SET_ROWS", rows_to_known_places},
    DeviceRule{"CPY", copy_around_padding},         DeviceRule{"CONT", copy_around_padding},
    DeviceRule{"DUP", copy_around_padding},
};

}  // namespace

std::span<const DeviceRule> memory_rules() {
    return table;
}

}  // namespace ggml_openvino::device

// Inputs are added as the builder asks for them, and those that nothing uses in the end are left out.

#include "targets/device/model_inputs.h"

#include <openvino/core/graph_util.hpp>
#include <openvino/op/shape_of.hpp>

#include <algorithm>
#include <set>

#include "graph/geometry.h"
#include "lower/axes.h"
#include "lower/sizes.h"

namespace ggml_openvino::device {

using namespace lower;
using graph::TensorId;
using Element = ModelInput::Element;
using Kind = ModelInput::Kind;

ModelInputs::ModelInputs(const graph::Graph& graph, graph::Assumptions& assumptions,
                         const Capabilities& capabilities)
    : graph_(graph), assumptions_(assumptions), capabilities_(capabilities) {
    for (const graph::Node& node : graph.nodes) {
        for (std::size_t operand = 0; operand <= node.sources.size(); ++operand) {
            purposes_.try_emplace(operand < node.sources.size() ? node.sources[operand] : node.result,
                                  node.op.name.text(), operand);
        }
    }
    const auto scales =
        std::ranges::count_if(graph.nodes, [](const graph::Node& node) { return node.op.name == "SCALE"; });
    add({Kind::geometry}, ov::element::i32,
        ov::Shape{graph.tensors.size() * sizeof(graph::Layout) / sizeof(std::int32_t)});
    scalars_ = add({Kind::runtime_scalars}, ov::element::f32, {2 * scales}).value;
}

ModelInputs::Entry& ModelInputs::add(const ModelInput& input, ov::element::Type type,
                                     const ov::PartialShape& shape) {
    const auto parameter = std::make_shared<ov::op::v0::Parameter>(type, shape);
    return entries_.emplace_back(input, parameter, type == ov::element::f16 ? to_f32(parameter) : parameter);
}

/// Tensors with different purposes may lie alike by chance, which would cost a compile when it ends.
bool ModelInputs::alike(TensorId a, TensorId b) {
    return a == b ||
           (a != graph::absent && b != graph::absent && purposes_[a] == purposes_[b] &&
            graph_[a].type.name == graph_[b].type.name && assumptions_.assume(graph::Guard::alike(a, b)));
}

bool ModelInputs::alike(const graph::DenseView& a, const graph::DenseView& b) {
    // Each layer has its own view of the same ids.
    const bool same_ids = a.ids == b.ids || (a.ids != graph::absent && b.ids != graph::absent &&
                                             graph_[a.ids].root == graph_[b.ids].root && alike(a.ids, b.ids));
    return same_ids && a.order == b.order && a.capacity == b.capacity && alike(a.tensor, b.tensor) &&
           alike(a.placed_as, b.placed_as);
}

std::optional<std::size_t> ModelInputs::find(const ModelInput& wanted) {
    const auto same_number = [&](graph::Number a, graph::Number b) {
        return a.field == b.field && alike(a.tensor, b.tensor);
    };
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        const ModelInput& input = entry.meaning;
        return input.kind == wanted.kind && input.count == wanted.count &&
               input.index_map.grain == wanted.index_map.grain &&
               std::ranges::equal(input.numbers, wanted.numbers, same_number) &&
               alike(input.index_map.to, wanted.index_map.to) &&
               alike(input.index_map.from, wanted.index_map.from);
    });
    return found != entries_.end() ? std::optional<std::size_t>(found - entries_.begin()) : std::nullopt;
}

Value ModelInputs::look_up(const std::vector<graph::Number>& numbers) {
    if (!capabilities_.tuned_kernels) {
        return numbers_in(entries_.front().value, numbers);
    }
    // A GPU's plugin works out on the host all that follows from shapes. For data it would wait on the
    // device.
    ModelInput input{.kind = Kind::sizes, .count = std::ssize(numbers)};
    std::ranges::copy(numbers, input.numbers.begin());
    if (const std::optional<std::size_t> known = find(input)) {
        return entries_[*known].value;
    }
    ov::PartialShape shape = ov::PartialShape::dynamic(input.count + 1);
    shape[input.count] = 0;
    Entry& entry = add(input, ov::element::i32, shape);
    entry.value = gather(make<ov::op::v3::ShapeOf>(entry.parameter, ov::element::i32),
                         count_to(integers({static_cast<std::int32_t>(input.count)})), 0);
    return entry.value;
}

Value ModelInputs::length(graph::Number number) {
    const ModelInput input{.kind = Kind::length, .numbers = {number}, .count = 1};
    const std::optional<std::size_t> known = find(input);
    return known ? entries_[*known].value : add(input, ov::element::i32, {1}).value;
}

Value ModelInputs::row_count(const graph::IndexMap& index_map) {
    const ModelInput input{.kind = Kind::row_count, .index_map = index_map};
    const std::optional<std::size_t> known = find(input);
    return known ? entries_[*known].value : add(input, ov::element::i32, {1}).value;
}

Value ModelInputs::runtime_scalar(std::int32_t index) {
    // Not the part of a split: where the GPU plugin converts that to f16, it reads the first part.
    return gather(scalars_, integers({index}), 0);
}

Value ModelInputs::one() {
    const std::optional<std::size_t> known = find({Kind::one});
    return known ? entries_[*known].value : add({Kind::one}, ov::element::f32, {1}).value;
}

Value ModelInputs::elements(const graph::DenseView& view, const std::vector<std::int64_t>& shape) {
    const graph::Tensor& tensor = graph_[view.tensor];
    // A cache is too large to widen on the way any further than it must be.
    const graph::Name& type = tensor.type.name;
    const bool halves =
        capabilities_.computes_in_f16
            ? type != "f32" && type != "i32" && type != "i64"
            : (type == "f16" || type == "f8_e4m3") && capabilities_.f16 && tensor.role == graph::Role::state;
    return add({.kind = Kind::elements,
                .element = halves ? Element::half : Element::value,
                .index_map = {.from = {}, .to = view}},
               halves ? ov::element::f16 : value_type(tensor), shape)
        .value;
}

std::vector<Value> ModelInputs::weights(TensorId tensor, std::int64_t matrix, WeightUse use,
                                        const MatrixForm& form) {
    std::vector<Value> arrays;
    for (const auto& [type, shape] : form.arrays()) {
        const ModelInput::Array array{.matrix = static_cast<std::int32_t>(matrix),
                                      .use = static_cast<std::uint8_t>(use),
                                      .index = static_cast<std::uint8_t>(arrays.size()),
                                      .type = static_cast<std::uint8_t>(ov::element::Type_t(type)),
                                      .rank = static_cast<std::uint8_t>(shape.size())};
        const ModelInput input{.kind = Kind::weights,
                               .array = array,
                               .index_map = {.from = {}, .to = {.tensor = tensor, .placed_as = tensor}}};
        const auto parameter = std::make_shared<ov::op::v0::Parameter>(type, shape);
        arrays.push_back(entries_.emplace_back(input, parameter, parameter).value);
    }
    return arrays;
}

Value ModelInputs::gather_indices(const graph::IndexMap& index_map, std::int64_t rows) {
    const ModelInput input{.kind = Kind::gather_indices, .index_map = index_map};
    const std::optional<std::size_t> known = find(input);
    return known ? entries_[*known].value : add(input, ov::element::i32, {rows}).value;
}

std::pair<Value, Value> ModelInputs::scatter_indices(const graph::IndexMap& index_map, std::int64_t rows) {
    const ModelInput input{.kind = Kind::scatter_sources, .index_map = index_map};
    const std::size_t position = find(input).value_or(entries_.size());
    if (position == entries_.size()) {
        add(input, ov::element::i32, {rows});
        add({.kind = Kind::scatter_destinations, .index_map = index_map}, ov::element::i32, {rows});
    }
    return {entries_[position].value, entries_[position + 1].value};
}

std::pair<Value, Value> ModelInputs::rope_tables(const graph::Node& rope, const graph::DenseView& result,
                                                 bool neighbours, const std::vector<std::int64_t>& shape) {
    const auto table = [&](Kind kind) {
        return add({.kind = kind,
                    .element = capabilities_.computes_in_f16 ? Element::half : Element::value,
                    .neighbours = neighbours,
                    .node = static_cast<std::int32_t>(&rope - graph_.nodes.data()),
                    .index_map = {.from = {}, .to = result}},
                   capabilities_.computes_in_f16 ? ov::element::f16 : ov::element::f32, shape)
            .value;
    };
    return {table(Kind::cosines), table(Kind::sines)};
}

Value ModelInputs::resident(Kind kind, TensorId tensor, const ov::element::Type& type, std::int64_t heads,
                            std::int64_t width) {
    const ModelInput input{.kind = kind,
                           .element = type == ov::element::f16  ? Element::half
                                      : type == ov::element::u8 ? Element::byte
                                                                : Element::value,
                           .heads = static_cast<std::int32_t>(heads),
                           .width = static_cast<std::int32_t>(width),
                           .index_map = {.from = {}, .to = {.tensor = tensor, .placed_as = tensor}}};
    const ov::PartialShape shape = kind == Kind::rows
                                       ? ov::PartialShape{-1, width}
                                       : ov::PartialShape{kind == Kind::cells ? 1 : -1, -1, heads, width};
    const Value parameter = add(input, type, shape).parameter;
    // The plugin finds a cache by its name.
    parameter.get_tensor().set_names({"state" + std::to_string(entries_.size())});
    return parameter;
}

ov::OutputVector ModelInputs::f32_state() const {
    ov::OutputVector found;
    for (const auto& [input, parameter, value] : entries_) {
        const TensorId tensor = input.index_map.to.tensor;
        if ((input.is_resident() || input.kind == Kind::elements) &&
            graph_[tensor].role == graph::Role::state && graph_[tensor].type.name == "f32") {
            found.emplace_back(parameter);
        }
    }
    return found;
}

ov::ParameterVector ModelInputs::finish(const ov::ResultVector& results,
                                        std::vector<ModelInput>& inputs) const {
    std::set<const ov::Node*> used;
    ov::traverse_nodes({results.begin(), results.end()},
                       [&](const std::shared_ptr<ov::Node>& node) { used.insert(node.get()); });
    ov::ParameterVector parameters;
    for (const auto& [input, parameter, value] : entries_) {
        if (used.contains(parameter.get())) {
            inputs.push_back(input);
            parameters.push_back(parameter);
        }
    }
    return parameters;
}

}  // namespace ggml_openvino::device

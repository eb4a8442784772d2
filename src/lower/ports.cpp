#include "lower/ports.h"

#include <algorithm>

#include "base/error.h"

namespace ggml_openvino::lower {
namespace {

std::shared_ptr<ov::op::v0::Parameter> parameter(ov::element::Type type, const ov::PartialShape& shape) {
    return std::make_shared<ov::op::v0::Parameter>(type, shape);
}

}  // namespace

Ports::Ports(const graph::Graph& graph)
    : given_(graph.given()),
      layout_{graph.tensors.size(), given_.size()},
      frame_(parameter(ov::element::i32, ov::Shape{layout_.words()})),
      factors_(parameter(ov::element::f32, {-1})) {}

Value Ports::dense(graph::TensorId root, ov::element::Type type, const std::vector<std::int64_t>& shape) {
    return dense_[root] = parameter(type, shape);
}

std::size_t Ports::reference(graph::TensorId root) {
    const auto found = std::ranges::find(given_, root);
    if (found == given_.end()) {
        throw Error("t{} is read before it is made", root);
    }
    referenced_.insert(root);
    return layout_.place(static_cast<std::size_t>(found - given_.begin()));
}

ov::ParameterVector Ports::finish(std::vector<Form>& forms) const {
    ov::ParameterVector inputs{frame_, factors_};
    for (const graph::TensorId root : given_) {
        const auto found = dense_.find(root);
        forms.push_back(found != dense_.end() ? Form::dense : Form::reference);
        if (found != dense_.end()) {
            inputs.push_back(found->second);
        }
    }
    return inputs;
}

}  // namespace ggml_openvino::lower

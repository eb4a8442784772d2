// Folding heads into rows fixes both counts of heads, so it is done only where broadcasting will not do.

#include "lower/gqa_broadcast.h"

#include <openvino/op/reshape.hpp>

#include "lower/axes.h"
#include "lower/lowering.h"

namespace ggml_openvino::lower {
namespace {

using graph::size;

Value with_heads(const Value& x, std::int32_t heads) {
    return make<ov::op::v1::Reshape>(x, integers({0, heads, -1, 0}), /*special_zero=*/true);
}

}  // namespace

GqaBroadcast::GqaBroadcast(Lowering& l, graph::TensorId many, graph::TensorId shared)
    : l_(l), many_(many), shared_(shared) {
    if (!l.sizes().broadcasts(shared, many, 2)) {
        heads_ = static_cast<std::int32_t>(l.assumptions().fix(size(many, 2)));
        shared_heads_ = static_cast<std::int32_t>(l.assumptions().fix(size(shared, 2)));
    }
}

Value GqaBroadcast::spread(const Value& x) const {
    Value heads = !folds() ? x : l_.sizes().exact(x, shared_, 2);
    if (l_.sizes().broadcasts(shared_, many_, 3)) {
        return heads;
    }
    const Value run =
        l_.sizes().count(size(many_, 3)) / maximum(l_.sizes().count(size(shared_, 3)), integer(1));
    return gather(heads, count_to(l_.sizes().size(many_, 3)) / maximum(run, integer(1)), 0);
}

Value GqaBroadcast::folded(const Value& x) const {
    return !folds() ? x : with_heads(l_.sizes().exact(x, many_, 2), shared_heads_);
}

Value GqaBroadcast::unfolded(const Value& x) const {
    return !folds() ? x : l_.sizes().fitted(with_heads(x, heads_), many_, {2});
}

}  // namespace ggml_openvino::lower

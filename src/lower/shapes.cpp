// Checks sizes against a rule's shapes, or settles those of an example.

#include "lower/shapes.h"

#include <fmt/ranges.h>

#include <bit>
#include <limits>
#include <vector>

#include "base/error.h"
#include "graph/text.h"
#include "lower/lower.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

bool divides(std::int64_t part, std::int64_t whole) {
    return part == 0 ? whole == 0 : whole % part == 0;
}

}  // namespace

bool Size::admits(std::int64_t size) const {
    return (size >= least && size <= most && divides(factor, size) && divides(size, multiple)) ||
           (may_be_one && size == 1);
}

Size between(std::int64_t least, std::int64_t most, std::int64_t example) {
    Size size(example);
    size.least = least;
    size.most = most;
    return size;
}

Size at_least(std::int64_t least, std::int64_t example) {
    return between(least, std::numeric_limits<std::int64_t>::max(), example);
}

Size at_least(std::int64_t least) {
    return at_least(least, least);
}

Size any(std::int64_t example) {
    return at_least(0, example);
}

Size multiple_of(std::int64_t factor, std::int64_t times_in_example) {
    Size size = any(factor * times_in_example);
    size.factor = factor;
    return size;
}

Size divisor_of(std::int64_t multiple, std::int64_t example) {
    Size size = any(example);
    size.multiple = multiple;
    return size;
}

Size one_or(std::int64_t size, bool one_in_example) {
    Size either = between(size, size, one_in_example ? 1 : size);
    either.may_be_one = true;
    return either;
}

Shape any_shape(const graph::Index& example) {
    return {any(example[0]), any(example[1]), any(example[2]), any(example[3])};
}

graph::Index Shapes::settle(const Shape& shape, const graph::Index& actual, const graph::Type& type) {
    graph::Index sizes = actual;
    for (std::size_t axis = 0; axis < 4; ++axis) {
        if (purpose_ == Purpose::example) {
            const std::int64_t block = axis == 0 ? type.block_elements : 1;
            sizes[axis] = (shape.sizes[axis].example + block - 1) / block * block;
            require(sizes[axis] > 0);
        }
        require(shape.sizes[axis].admits(sizes[axis]));
    }
    return sizes;
}

graph::Index Shapes::source(std::size_t index, const Shape& shape, const Elements& elements) {
    if (!has(index)) {
        return {};
    }
    example_.elements[index] = elements;
    return example_.sizes.sources[index] = settle(shape, actual(index), signature_.sources[index]);
}

graph::Index Shapes::result(const Shape& shape) {
    return example_.sizes.result = settle(shape, actual_.result, signature_.result);
}

std::int64_t Shapes::param(std::size_t index, std::int64_t in_example) {
    if (purpose_ == Purpose::example) {
        example_.op.params.at(index) = static_cast<std::int32_t>(in_example);
    }
    return param(index);
}

void Shapes::f32_param(std::size_t index, float in_example) {
    param(index, std::bit_cast<std::int32_t>(in_example));
}

void same_shape(Shapes& s) {
    s.result(s.source(0, any_shape()));
}

void check_sizes(const graph::Graph& graph, const graph::Geometry& geometry) {
    for (const graph::Node& node : graph.nodes) {
        const Rule* rule = find_rule(node.op.name.text());
        if (rule == nullptr || geometry[node.result].elements() == 0) {
            continue;
        }
        NodeSizes sizes{.result = geometry[node.result].ne};
        for (std::size_t i = 0; i < graph::max_sources; ++i) {
            if (node.sources[i] != graph::absent) {
                sizes.sources[i] = geometry[node.sources[i]].ne;
            }
        }
        const graph::Signature signature = graph::signature(graph, node);
        Shapes shapes(Shapes::Purpose::check, signature, sizes);
        rule->shapes(shapes);
        if (!shapes.fits()) {
            std::vector present(sizes.sources.begin(), sizes.sources.end());
            std::erase(present, graph::Index{});
            throw Error("{} has no meaning that we know for sizes of {} -> {}; update ggml-openvino",
                        graph::describe(signature), fmt::join(present, ", "), sizes.result);
        }
    }
}

std::optional<Example> example_of(const graph::Signature& signature, const NodeSizes& actual) {
    Shapes shapes(Shapes::Purpose::example, signature, actual);
    find_rule(signature.op.name.text())->shapes(shapes);
    return shapes.fits() ? std::optional(shapes.example()) : std::nullopt;
}

}  // namespace ggml_openvino::lower

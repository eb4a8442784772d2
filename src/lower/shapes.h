#pragma once

// Each rule states the shapes for which its op has a meaning, in one function that serves twice. Given a
// node, it checks the node's sizes, so that no kernel or gather reaches past an operand. Given none, it makes
// up a small example, on which the op is proved against a host that we have not tested.

#include <array>
#include <cstddef>
#include <cstdint>

#include "formats/id_kind.h"
#include "graph/graph.h"
#include "graph/strided_layout.h"

namespace ggml_openvino::lower {

/// What one size of an operand may be, and what it is in an example. A plain number stands for itself.
struct Size {
    constexpr Size(std::int64_t exactly = 1) : example(exactly), least(exactly), most(exactly) {}

    [[nodiscard]] bool admits(std::int64_t size) const;

    std::int64_t example;
    std::int64_t least;
    std::int64_t most;
    std::int64_t factor = 1;    ///< Divides the size.
    std::int64_t multiple = 0;  ///< The size divides it.
    bool may_be_one = false;
};

Size between(std::int64_t least, std::int64_t most, std::int64_t example);
Size at_least(std::int64_t least, std::int64_t example);
Size at_least(std::int64_t least);
Size any(std::int64_t example);
Size multiple_of(std::int64_t factor, std::int64_t times_in_example);
Size divisor_of(std::int64_t multiple, std::int64_t example);
Size one_or(std::int64_t size, bool one_in_example);

/// The sizes of an operand, innermost first. Those that are left out are 1.
struct Shape {
    Shape(Size ne0 = 1, Size ne1 = 1, Size ne2 = 1, Size ne3 = 1) : sizes{ne0, ne1, ne2, ne3} {}
    Shape(const graph::Index& exactly) : Shape(exactly[0], exactly[1], exactly[2], exactly[3]) {}

    std::array<Size, 4> sizes;
};

Shape any_shape(const graph::Index& example = {16, 3, 2, 1});

/// The length of an example's rows where any operand may be quantized: the largest block's.
inline constexpr std::int64_t long_row = 256;

/// What a source holds in an example.
struct Elements {
    enum class Kind : std::uint8_t {
        uniform,   ///< From `low` to `high`.
        ids,       ///< Below `high`, and different within a row as far as they can be.
        mask,      ///< Uniform, with minus infinity in some cells but never in a row's first.
        hadamard,  ///< The orthonormal matrix.
    };

    Kind kind = Kind::uniform;
    float low = -2;
    float high = 2;
    formats::IdKind id_kind = formats::IdKind::row;
};

constexpr Elements uniform(float low, float high) {
    return {Elements::Kind::uniform, low, high};
}

constexpr Elements ids_below(std::int64_t count, formats::IdKind kind = formats::IdKind::row) {
    return {Elements::Kind::ids, 0, static_cast<float>(count), kind};
}

inline constexpr Elements mask_elements{Elements::Kind::mask};

/// The sizes of a node's sources and of its result.
struct NodeSizes {
    std::array<graph::Index, graph::max_sources> sources{};
    graph::Index result{};
};

/// A small case of an op.
struct Example {
    graph::Operation op;
    NodeSizes sizes{};
    std::array<Elements, graph::max_sources> elements{};
    bool unordered = false;  ///< The op promises no order within the rows of its result.
};

/// What a rule's `shapes` function talks to.
class Shapes {
public:
    enum class Purpose : std::uint8_t { check, example };

    Shapes(Purpose purpose, const graph::Signature& signature, const NodeSizes& actual)
        : purpose_(purpose), signature_(signature), actual_(actual), example_{signature.op} {}

    [[nodiscard]] const graph::Operation& op() const { return example_.op; }
    [[nodiscard]] bool has(std::size_t source) const {
        return !signature_.sources.at(source).name.text().empty();
    }

    /// The node's own sizes, even for an example: they tell which form of an op it is.
    [[nodiscard]] const graph::Index& actual(std::size_t source) const { return actual_.sources.at(source); }

    /// These two return the operand's sizes. An absent source fits any shape.
    graph::Index source(std::size_t index, const Shape& shape, const Elements& elements = {});
    graph::Index result(const Shape& shape);

    [[nodiscard]] std::int64_t param(std::size_t index) const { return op().params.at(index); }

    /// For a parameter that grows with the sizes, or is data: an example has the other value.
    std::int64_t param(std::size_t index, std::int64_t in_example);
    void f32_param(std::size_t index, float in_example);

    /// For what the shapes above cannot say.
    void require(bool holds) { fits_ = fits_ && holds; }

    void leave_rows_unordered() { example_.unordered = true; }

    [[nodiscard]] bool fits() const { return fits_; }
    [[nodiscard]] const Example& example() const { return example_; }

private:
    graph::Index settle(const Shape& shape, const graph::Index& actual, const graph::Type& type);

    Purpose purpose_;
    const graph::Signature& signature_;
    const NodeSizes& actual_;
    Example example_;
    bool fits_ = true;
};

inline std::int64_t elements_of(const graph::Index& sizes) {
    return sizes[0] * sizes[1] * sizes[2] * sizes[3];
}

/// For an op whose result has the shape of its one source.
void same_shape(Shapes& s);

}  // namespace ggml_openvino::lower

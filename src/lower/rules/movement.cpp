// Ops that move elements, converting their format at most.

#include <openvino/op/broadcast.hpp>
#include <openvino/op/floor_mod.hpp>
#include <openvino/op/scatter_elements_update.hpp>

#include "formats/format.h"
#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::Guard;
using graph::Node;
using graph::size;
using graph::TensorId;

/// The result of a CPY is a view of its destination, so source 1 says nothing more.
void copy(Lowering& l, const Node& node) {
    const TensorId x = node.sources[0];
    l.write(node.result, l.sizes().reshaped(l.read(x), x, node.result));
}

void get_rows(Lowering& l, const Node& node) {
    const TensorId table = node.sources[0];
    const auto single = [&](int axis) { return l.assumptions().assume(Guard::equals(size(table, axis), 1)); };
    const Value chosen = squeeze(l.read_ids(node, 1, size(table, 1), formats::IdKind::row), {0});
    if (single(2) && single(3)) {
        l.write(node.result, gather(squeeze(l.read(table), {0, 1}), chosen, 0));
        return;
    }
    // All tables become one, since the Gather of OpenVINO 2026.5's CPU plugin reads out of bounds with small
    // batches.
    const auto length = [&](int axis) { return l.sizes().size(table, axis); };
    const Value tables = length(3) * length(2);
    const Value starts = arranged(count_to(tables) * length(1), {length(3), length(2), integers({1})});
    l.write(node.result,
            gather(arranged(l.read(table), {tables * length(1), length(0)}), chosen + starts, 0));
}

/// The ids of padding may be anything, so all are clamped.
Value scatter_rows(Lowering& l, const Node& node) {
    const auto [rows, ids] = unpack<2>(node.sources);
    const TensorId table = node.result;
    Sizes& sizes = l.sizes();
    Value places = transpose(sizes.exact(l.read_ids(node, 1, size(table, 1), formats::IdKind::row), ids, 0),
                             {1, 2, 3, 0});
    for (const int axis : {2, 3}) {
        const Value period = maximum(sizes.count(size(ids, axis - 1)), integer(1));
        places = gather(places, make<v1::FloorMod>(count_to(sizes.size(rows, axis)), period), reversed(axis));
    }
    places = maximum(minimum(places, sizes.size(table, 1) - integer(1)), integer(0));
    places = make<v3::Broadcast>(places, sizes.size(rows, 0), BroadcastType::BIDIRECTIONAL);
    return make<v12::ScatterElementsUpdate>(l.read(table), places, sizes.exact(l.read(rows), rows, 1),
                                            integer(2));
}

void set_rows(Lowering& l, const Node& node) {
    // The scatter takes exact sizes, and a static one cannot be 0.
    if (!l.sizes().pads() || !l.assumptions().is_zero(size(node.sources[0], 1))) {
        l.write(node.result, scatter_rows(l, node));
    }
}

void concatenate(Lowering& l, const Node& node) {
    const auto [first, second] = unpack<2>(node.sources);
    const int axis = node.op.params[0];
    l.write(node.result,
            concat({l.sizes().exact(l.read(first), first, axis), l.read(second)}, reversed(axis)));
}

void repeat(Lowering& l, const Node& node) {
    l.write(node.result, l.sizes().repeated(l.read(node.sources[0]), node.sources[0], node.result));
}

bool converts(const graph::Signature& signature) {
    const auto from = formats::find_format(signature.sources[0].name.text());
    const auto to = formats::find_format(signature.result.name.text());
    return from && to && formats::converts(*from, *to);
}

bool has_one_type(const graph::Signature& signature) {
    return signature.sources[0].name == signature.result.name &&
           signature.sources[1].name == signature.result.name;
}

void copy_shapes(Shapes& s) {
    const graph::Index from = s.source(0, any_shape({long_row, 3, 2, 1}), uniform(-9, 9));
    const graph::Index to = s.result(any_shape(from));
    s.source(1, to);
    s.require(elements_of(from) == elements_of(to));
}

void get_rows_shapes(Shapes& s) {
    const graph::Index table = s.source(0, any_shape({long_row, 5, 2, 1}));
    const std::int64_t count = s.source(1, {any(3), table[2], table[3]}, ids_below(table[1]))[0];
    s.result({table[0], count, table[2], table[3]});
}

void set_rows_shapes(Shapes& s) {
    const graph::Index rows = s.source(0, any_shape({long_row, 3, 2, 1}));
    const graph::Index table = s.result(s.source(2, {rows[0], any(5), rows[2], rows[3]}));
    s.source(1, {rows[1], divisor_of(rows[2], 2), divisor_of(rows[3], 1)}, ids_below(table[1]));
}

void concat_shapes(Shapes& s) {
    const auto axis = static_cast<std::size_t>(s.param(0));
    graph::Index joined = s.source(0, any_shape());
    Shape second(joined);
    second.sizes.at(axis) = any(2);
    joined[axis] += s.source(1, second)[axis];
    s.result(joined);
}

void repeat_shapes(Shapes& s) {
    const graph::Index x = s.source(0, any_shape());
    s.result({multiple_of(x[0], 2), multiple_of(x[1], 2), multiple_of(x[2], 1), multiple_of(x[3], 2)});
}

using namespace types;

constexpr Types movable = decodable | i32;
constexpr Types readable = floating | i32;

constexpr Rule copy_rule(std::string_view op, Types destination = optional) {
    return {.op = op,
            .lower = copy,
            .sources = {movable, destination},
            .result = movable,
            .accepts = converts,
            .shapes = copy_shapes,
            .padded = Padded::all};
}

constexpr std::array table{
    copy_rule("CPY", movable | optional),
    copy_rule("CONT"),
    copy_rule("DUP"),
    Rule{.op = "GET_ROWS",
         .lower = get_rows,
         .sources = {movable, i32},
         .result = f32 | i32,
         .shapes = get_rows_shapes,
         .padded = Padded::all},
    Rule{.op = "SET_ROWS",
         .lower = set_rows,
         .sources = {floating, i32 | i64, decodable},
         .result = decodable,
         .accepts = converts,
         .shapes = set_rows_shapes,
         .padded = Padded::all},
    Rule{.op = "CONCAT",
         .lower = concatenate,
         .sources = {movable, movable},
         .result = movable,
         .params = 1,
         .accepts = has_one_type,
         .shapes = concat_shapes,
         .padded = Padded::all},
    Rule{.op = "REPEAT",
         .lower = repeat,
         .sources = {readable},
         .result = readable,
         .shapes = repeat_shapes,
         .padded = Padded::all},
};

}  // namespace

std::span<const Rule> movement_rules() {
    return table;
}

}  // namespace ggml_openvino::lower

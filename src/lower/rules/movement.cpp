// Ops that move elements, converting their format at most.

#include "kernels/rows.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Node;

/// The result of a CPY is a view of its destination, so source 1 says nothing more.
void copy(Lowering& l, const Node& node) {
    l.launch("copy", {node.sources[0]}, {node.result});
}

void get_rows(Lowering& l, const Node& node) {
    l.launch("get_rows", {node.sources[0], node.sources[1]}, {node.result});
}

void set_rows(Lowering& l, const Node& node) {
    l.launch("set_rows", {node.sources[0], node.sources[1]}, {node.result});
}

void concatenate(Lowering& l, const Node& node) {
    l.write(node.result,
            concat({l.read(node.sources[0]), l.read(node.sources[1])}, reversed(node.op.params[0])));
}

void repeat(Lowering& l, const Node& node) {
    l.write(node.result, l.sizes().repeated(l.read(node.sources[0]), node.sources[0], node.result));
}

bool converts(const graph::Signature& signature) {
    const auto from = kernels::find_format(signature.sources[0].name.text());
    const auto to = kernels::find_format(signature.result.name.text());
    return from && to && kernels::converts(*from, *to);
}

using namespace types;

constexpr Types any = decodable | i32;
constexpr Types readable = floating | i32;

constexpr std::array table{
    Rule{.op = "CPY", .lower = copy, .sources = {any, any | optional}, .result = any, .accepts = converts},
    Rule{.op = "CONT", .lower = copy, .sources = {any}, .result = any, .accepts = converts},
    Rule{.op = "DUP", .lower = copy, .sources = {any}, .result = any, .accepts = converts},
    Rule{.op = "GET_ROWS", .lower = get_rows, .sources = {any, i32}, .result = f32 | i32},
    Rule{.op = "SET_ROWS",
         .lower = set_rows,
         .sources = {floating, i32 | i64, decodable},
         .result = decodable,
         .accepts = converts},
    Rule{.op = "CONCAT",
         .lower = concatenate,
         .sources = {readable, readable},
         .result = readable,
         .params = 1},
    Rule{.op = "REPEAT", .lower = repeat, .sources = {readable}, .result = readable},
};

}  // namespace

std::span<const Rule> movement_rules() {
    return table;
}

}  // namespace ggml_openvino::lower

// Matrix products, with weights read where they lie.

#include <algorithm>

#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Node;
using graph::TensorId;

/// The node, and the later products of other weights with the same input, such as those for Q, K and V.
/// One kernel serves them all and rounds the input once.
std::vector<const Node*> siblings(Lowering& l, const Node& node) {
    const graph::Graph& graph = l.graph();
    const auto inputs = std::span(node.sources).subspan(1, 2);
    std::vector<const Node*> found{&node};
    for (const Node& later : l.after(node)) {
        const auto overwritten = [&](TensorId input) {
            return input != graph::absent && graph[input].root == graph[later.result].root;
        };
        if (std::ranges::any_of(inputs, overwritten)) {
            break;
        }
        if (later.op.name == node.op.name && graph[later.sources[0]].role == graph::Role::weight &&
            std::ranges::equal(std::span(later.sources).subspan(1, 2), inputs) && !l.absorbed(later)) {
            found.push_back(&later);
        }
    }
    return found;
}

void launch_with_siblings(Lowering& l, const Node& node, std::string_view kernel,
                          std::vector<Source> sources) {
    std::vector<TensorId> results;
    for (const Node* product : siblings(l, node)) {
        sources.emplace_back(product->sources[0]);
        results.push_back(product->result);
        l.absorb(*product);
    }
    l.launch(kernel, sources, results);
}

void mul_mat(Lowering& l, const Node& node) {
    launch_with_siblings(l, node, "multiply", {l.as_f32(node.sources[1])});
}

void mul_mat_id(Lowering& l, const Node& node) {
    launch_with_siblings(l, node, "multiply_experts", {l.as_f32(node.sources[1]), node.sources[2]});
}

using namespace types;

// The parameters are hints: the precision of sums, a faster way for special weights, and how far each
// source may be rounded. We sum in f32 and round as ggml's CPU backend does.
constexpr std::array table{
    Rule{.op = "MUL_MAT", .lower = mul_mat, .sources = {decodable, floating}, .result = f32, .params = 4},
    Rule{.op = "MUL_MAT_ID",
         .lower = mul_mat_id,
         .sources = {decodable, floating, i32},
         .result = f32,
         .params = 4},
};

}  // namespace

std::span<const Rule> product_rules() {
    return table;
}

}  // namespace ggml_openvino::lower

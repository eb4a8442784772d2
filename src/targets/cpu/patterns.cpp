// These patterns match on structure alone, and need no guards.

#include "targets/cpu/patterns.h"

#include <vector>

#include "lower/lowering.h"
#include "lower/rules/rope.h"
#include "targets/cpu/builder.h"

namespace ggml_openvino::cpu {

using graph::Node;
using graph::TensorId;

void joined_matmuls(CpuBuilder& builder, lower::Lowering& l, const Node& node) {
    const TensorId x = node.sources[1];
    const TensorId ids = node.sources[2];
    const auto is_sibling = [&](const Node& later) {
        const auto changes = [&](TensorId input) {
            return input != graph::absent && builder.uses().is_written_between(input, node, later);
        };
        return &later > &node && later.op.name == node.op.name && later.sources[1] == x &&
               later.sources[2] == ids && l.graph()[later.sources[0]].role == graph::Role::weight &&
               !l.is_claimed(later) && !changes(x) && !changes(ids);
    };
    std::vector<KernelSource> sources{builder.as_f32(x)};
    if (ids != graph::absent) {
        sources.emplace_back(ids);
    }
    std::vector<TensorId> results;
    for (const Node* reader : builder.uses().readers(x)) {
        if (reader == &node || is_sibling(*reader)) {
            sources.emplace_back(reader->sources[0]);
            results.push_back(reader->result);
            l.claim(*reader);
        }
    }
    builder.emit(node.op, sources, results);
}

void rope_from_table(CpuBuilder& builder, lower::Lowering& l, const Node& node) {
    builder.emit(node.op, {node.sources[0], {graph::absent, lower::cos_sin_table(l, node)}}, {node.result});
}

void with_runtime_scalars(CpuBuilder& builder, lower::Lowering& /*l*/, const Node& node) {
    builder.emit(node.op, {node.sources[0], {graph::absent, builder.runtime_scalars()}}, {node.result});
}

}  // namespace ggml_openvino::cpu

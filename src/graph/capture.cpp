// One pass over ggml's nodes numbers the tensors, and works out the role of each root from its uses.

#include "graph/capture.h"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <utility>

namespace ggml_openvino::graph {
namespace {

static_assert(max_sources == host::max_sources);

Type type_of(const host::Host& ggml, const host::GgmlTensor& tensor) {
    return {Name(ggml.type_name(tensor.type)), static_cast<std::int32_t>(ggml.block_elements(tensor.type)),
            static_cast<std::int32_t>(ggml.block_bytes(tensor.type))};
}

Layout layout_of(const host::GgmlTensor& tensor) {
    Layout layout{.ne = tensor.ne};
    std::ranges::copy(tensor.nb, layout.nb.begin());
    layout.offset = tensor.view_src != nullptr ? static_cast<std::int64_t>(tensor.view_offs) : 0;
    return layout;
}

Operation operation_of(const host::Host& ggml, const host::GgmlTensor& node) {
    return {Name(ggml.function_name(node)), ggml.params(node)};
}

/// A cast lists itself as its destination, which is no use of it.
const host::GgmlTensor* source_of(const host::GgmlTensor& node, std::size_t index) {
    return node.src[index] == &node ? nullptr : node.src[index];
}

Role role_of_given(host::Usage usage) {
    switch (usage) {
        case host::Usage::weights:
            return Role::weight;
        case host::Usage::compute:
            return Role::input;
        default:
            return Role::state;
    }
}

class Recorder {
public:
    Recorder(const host::Host& ggml, const host::GgmlGraph& split) : ggml_(ggml), split_(split) {
        capture_.host = &ggml;
        const auto expected = static_cast<std::size_t>(split.n_nodes) * 3 / 2;
        ids_.reserve(expected);
        capture_.graph.tensors.reserve(expected);
        capture_.geometry.layouts.reserve(expected);
    }

    Capture record(bool watched) && {
        for (const host::GgmlTensor* node :
             std::span(split_.nodes, static_cast<std::size_t>(split_.n_nodes))) {
            if ((node->flags & host::GgmlTensor::compute_flag) == 0) {
                continue;  // A branch that this batch does not take.
            }
            if (!ggml_.computes_nothing(*node)) {
                add_node(*node);
            }
            count_uses(*node);
        }
        if (watched && split_.n_nodes > 0) {
            expose_sources(*split_.nodes[split_.n_nodes - 1]);
        }
        settle_roles();
        return std::move(capture_);
    }

private:
    Tensor& tensor(TensorId id) { return capture_.graph.tensors[static_cast<std::size_t>(id)]; }

    TensorId add_tensor(const host::GgmlTensor& source, TensorId root, Role role) {
        const auto id = static_cast<TensorId>(capture_.bindings.size());
        capture_.graph.tensors.push_back({type_of(ggml_, source), root == absent ? id : root, role});
        capture_.geometry.layouts.push_back(layout_of(source));
        capture_.bindings.push_back(&source);
        outside_uses_.push_back(0);
        ids_.insert_or_assign(&source, id);
        return id;
    }

    /// A root that no node has made so far comes from outside.
    TensorId id_of(const host::GgmlTensor& source) {
        if (const auto known = ids_.find(&source); known != ids_.end()) {
            return known->second;
        }
        if (source.view_src != nullptr) {
            return add_tensor(source, id_of(*source.view_src), Role::temporary);
        }
        return add_tensor(source, absent, role_of_given(ggml_.usage_of(source)));
    }

    TensorId add_result(const host::GgmlTensor& node) {
        if (node.view_src == nullptr) {
            return add_tensor(node, absent,
                              ggml_.usage_of(node) == host::Usage::compute ? Role::temporary : Role::output);
        }
        const TensorId id = id_of(node);
        Role& role = tensor(tensor(id).root).role;
        if (role == Role::weight || role == Role::input) {
            role = Role::state;
        }
        return id;
    }

    void add_node(const host::GgmlTensor& source) {
        Node node{.op = operation_of(ggml_, source)};
        for (std::size_t i = 0; i < max_sources; ++i) {
            const host::GgmlTensor* operand = source_of(source, i);
            node.sources[i] = operand != nullptr ? id_of(*operand) : absent;
        }
        node.result = add_result(source);
        if (node.op.name == "SCALE") {
            const std::array numbers{node.op.f32_param(0), node.op.f32_param(1)};
            node.op.params[0] = static_cast<std::int32_t>(capture_.runtime_scalars.size());
            node.op.params[1] = numbers[1] != 0 ? 1 : 0;
            capture_.runtime_scalars.insert(capture_.runtime_scalars.end(), numbers.begin(), numbers.end());
        }
        capture_.graph.nodes.push_back(node);
    }

    /// The id of the tensor's root, if that is so far thought to be needed nowhere else.
    TensorId temporary_root(const host::GgmlTensor& source) {
        const auto known = ids_.find(source.view_src != nullptr ? source.view_src : &source);
        return known != ids_.end() && tensor(known->second).role == Role::temporary ? known->second : absent;
    }

    /// Adds to a root the uses that the whole graph has for it and its views, and takes off those in this
    /// split.
    void count_uses(const host::GgmlTensor& node) {
        for (std::size_t i = 0; i < max_sources; ++i) {
            const host::GgmlTensor* operand = source_of(node, i);
            const TensorId root = operand != nullptr ? temporary_root(*operand) : absent;
            if (root != absent && !ggml_.is_leaf(*operand)) {
                --outside_uses_[static_cast<std::size_t>(root)];
            }
        }
        const TensorId root = temporary_root(node);
        if (root == absent) {
            return;
        }
        const auto uses = host::use_count(split_, node).value_or(0) - std::ranges::count(node.src, &node);
        outside_uses_[static_cast<std::size_t>(root)] += uses;
        // What nothing uses was asked for in its own right.
        if (uses <= 0 || (node.flags & host::GgmlTensor::output_flag) != 0) {
            tensor(root).role = Role::output;
        }
    }

    void expose_sources(const host::GgmlTensor& node) {
        for (const host::GgmlTensor* source : node.src) {
            if (const TensorId root = source != nullptr ? temporary_root(*source) : absent; root != absent) {
                tensor(root).role = Role::output;
            }
        }
    }

    void settle_roles() {
        // A root comes before its views.
        for (std::size_t id = 0; id < outside_uses_.size(); ++id) {
            Tensor& each = capture_.graph.tensors[id];
            each.role = outside_uses_[id] != 0 ? Role::output : tensor(each.root).role;
        }
    }

    const host::Host& ggml_;
    const host::GgmlGraph& split_;
    Capture capture_;
    std::pmr::monotonic_buffer_resource arena_;
    std::pmr::unordered_map<const host::GgmlTensor*, TensorId> ids_{&arena_};
    std::pmr::vector<std::ptrdiff_t> outside_uses_{&arena_};
};

}  // namespace

Capture capture(const host::Host& host, const host::GgmlGraph& split, bool watched) {
    return Recorder(host, split).record(watched);
}

Signature signature(const host::Host& host, const host::GgmlTensor& node) {
    Signature found{.op = operation_of(host, node), .sources = {}, .result = type_of(host, node)};
    found.permuted = node.view_src == nullptr && std::cmp_not_equal(node.nb[0], found.result.block_bytes);
    for (std::size_t i = 0; i < max_sources; ++i) {
        if (const host::GgmlTensor* operand = source_of(node, i)) {
            found.sources[i] = type_of(host, *operand);
        }
    }
    found.strided = node.src[0] != nullptr && node.src[0]->ne[0] > 1 &&
                    std::cmp_not_equal(node.src[0]->nb[0], found.sources[0].block_bytes);
    return found;
}

}  // namespace ggml_openvino::graph

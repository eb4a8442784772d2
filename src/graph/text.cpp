// The wording of graphs, ops and guards in log lines and dumps.

#include "graph/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

namespace ggml_openvino::graph {
namespace {

std::string label(TensorId id, const Bindings& bindings) {
    if (bindings.empty()) {
        return fmt::format("t{}", id);
    }
    const auto& name = bindings[static_cast<std::size_t>(id)]->name;
    return fmt::format("t{} '{}'", id, std::string_view(name.data(), strnlen(name.data(), name.size())));
}

std::string label(Number number, const Bindings& bindings) {
    const std::string tensor = label(number.tensor, bindings);
    if (number.field == Layout::offset_field) {
        return fmt::format("the offset of {}", tensor);
    }
    return fmt::format("{}[{}] of {}", number.field < 4 ? "ne" : "nb", number.field % 4, tensor);
}

/// The items up to the last that is not `filler`.
template <typename Item, std::size_t count>
std::span<const Item> trimmed(const std::array<Item, count>& items, Item filler) {
    const auto last = std::find_if(items.rbegin(), items.rend(), [&](Item item) { return item != filler; });
    return {items.begin(), last.base()};
}

}  // namespace

std::string_view name(Role role) {
    constexpr std::array<std::string_view, 5> names{"weight", "input", "state", "output", "temporary"};
    return names.at(static_cast<std::size_t>(role));
}

std::string describe(const Signature& signature) {
    std::vector<std::string_view> sources;
    for (const Type& type : signature.sources) {
        if (!type.name.text().empty()) {
            sources.push_back(type.name.text());
        }
    }
    return fmt::format("{}({}) -> {}", signature.op.name.text(), fmt::join(sources, ", "),
                       signature.result.name.text());
}

std::string describe(TensorId id, const Capture& capture) {
    return fmt::format("{} {} {}", label(id, capture.bindings), capture.graph[id].type.name.text(),
                       capture.geometry[id].ne);
}

std::string summarize(const Capture& capture) {
    const Graph& graph = capture.graph;
    std::int64_t weights = 0;
    std::map<std::string_view, std::int64_t> by_type;
    for (const TensorId id : graph.given()) {
        if (graph[id].role == Role::weight) {
            weights += capture.geometry[id].elements();
            by_type[graph[id].type.name.text()] += capture.geometry[id].elements();
        }
    }
    std::string line = fmt::format("{} ops", graph.nodes.size());
    if (weights > 0) {
        const auto most =
            std::ranges::max_element(by_type, {}, [](const auto& share) { return share.second; });
        line += fmt::format(", {:.1f} M weights, mostly {}", static_cast<double>(weights) / 1e6, most->first);
    }
    return fmt::format("{}, ending in {}", line, label(graph.nodes.back().result, capture.bindings));
}

std::string explain(const Guard& guard, const Geometry& geometry, const Bindings& bindings) {
    const auto fact = [&](Number n) { return fmt::format("{} is {}", label(n, bindings), geometry[n]); };
    const auto lies = [&](const std::string& how) {
        const Layout& layout = geometry[guard.a.tensor];
        return fmt::format("{} {}: ne is {}, nb is {} and the offset is {}", label(guard.a.tensor, bindings),
                           how, layout.ne, layout.nb, layout.offset);
    };
    switch (guard.kind) {
        case Guard::Kind::equals:
            return fmt::format("{}, not {}", fact(guard.a), guard.value);
        case Guard::Kind::at_most:
            return fmt::format("{}, more than {}", fact(guard.a), guard.value);
        case Guard::Kind::above:
            return fmt::format("{}, not more than {}", fact(guard.a), guard.value);
        case Guard::Kind::nonzero:
            return fact(guard.a);
        case Guard::Kind::divides:
            return fmt::format("{}, not a multiple of {}", fact(guard.a), guard.value);
        case Guard::Kind::same:
        case Guard::Kind::broadcasts:
        case Guard::Kind::within:
        case Guard::Kind::multiple:
            return fmt::format("{}, while {}", fact(guard.a), fact(guard.b));
        case Guard::Kind::whole:
            return lies("is not the whole of its memory, in order");
        case Guard::Kind::nested:
            return lies(fmt::format("does not have its axes in the order {}", guard.order));
        case Guard::Kind::grained:
            return lies(fmt::format("is not made of aligned runs of {} elements", guard.value));
        case Guard::Kind::leads:
            return lies(fmt::format("is not as much of the start of its memory as {} would fill",
                                    label(guard.b.tensor, bindings)));
        case Guard::Kind::trails:
            return lies(
                fmt::format("is not what {} would leave of its memory", label(guard.b.tensor, bindings)));
        case Guard::Kind::apart:
            return lies(fmt::format("overlaps {}", label(guard.b.tensor, bindings)));
        case Guard::Kind::alike:
            break;
    }
    return lies(fmt::format("does not lie like {}", label(guard.b.tensor, bindings)));
}

std::string dump(const Capture& capture) {
    const Graph& graph = capture.graph;
    std::string text;
    const auto out = std::back_inserter(text);
    for (TensorId id = 0; std::cmp_less(id, graph.tensors.size()); ++id) {
        const Layout& layout = capture.geometry[id];
        fmt::format_to(out, "{} nb {} {}", describe(id, capture), layout.nb, name(graph[id].role));
        if (graph[id].root != id) {
            fmt::format_to(out, " in t{} at {}", graph[id].root, layout.offset);
        }
        text += '\n';
    }
    for (const Node& node : graph.nodes) {
        std::vector<std::string> sources;
        for (const TensorId source : trimmed(node.sources, absent)) {
            sources.push_back(source == absent ? "-" : label(source, {}));
        }
        fmt::format_to(out, "t{} = {}({}) {:#x}\n", node.result, node.op.name.text(),
                       fmt::join(sources, ", "), fmt::join(trimmed(node.op.params, 0), " "));
    }
    return text;
}

}  // namespace ggml_openvino::graph

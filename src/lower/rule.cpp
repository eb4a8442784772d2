// Joins the tables of rules/, and decides from a rule's row whether an op is refused.

#include "lower/rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "formats/format.h"
#include "lower/lower.h"

namespace ggml_openvino::lower {
namespace {

/// 0 for a type that we do not know, or whose blocks the host lays out otherwise.
Types classify(const graph::Type& type) {
    using formats::Format;
    if (type.name.text().empty()) {
        return types::optional;
    }
    const std::optional<Format> format = formats::find_format(type.name.text());
    if (!format || formats::info(*format).block_elements != type.block_elements ||
        formats::info(*format).block_bytes != type.block_bytes) {
        return 0;
    }
    switch (*format) {
        case Format::f32:
            return types::f32;
        case Format::i32:
            return types::i32;
        case Format::i64:
            return types::i64;
        case Format::f16:
        case Format::bf16:
            return types::half;
        default:
            return types::quantized;
    }
}

}  // namespace

formats::Format format_of(const graph::Tensor& tensor) {
    const std::optional<formats::Format> found = formats::find_format(tensor.type.name.text());
    if (!found) {
        throw Error("t{} has the unknown type {}", tensor.root, tensor.type.name.text());
    }
    return *found;
}

std::span<const Rule> rules() {
    // Never destroyed, since hosts may still compute in their own static destructors.
    static const auto* const all = new std::vector<Rule>([] {
        std::vector<Rule> joined;
        for (const auto table :
             {activation_rules, arithmetic_rules, attention_rules, convolution_rules, generation_rules,
              matrix_rules, movement_rules, placement_rules, matmul_rules, recurrent_rules, reduction_rules,
              resampling_rules, residual_rules, rope_rules, selection_rules}) {
            joined.insert(joined.end(), table().begin(), table().end());
        }
        std::ranges::sort(joined, {}, &Rule::op);
        return joined;
    }());
    return *all;
}

const Rule* find_rule(std::string_view op) {
    const auto rule = std::ranges::lower_bound(rules(), op, {}, &Rule::op);
    return rule != rules().end() && rule->op == op ? &*rule : nullptr;
}

std::optional<std::string> refusal(const graph::Signature& signature) {
    const Rule* rule = find_rule(signature.op.name.text());
    if (rule == nullptr) {
        return "there is no rule for this op";
    }
    for (std::size_t i = 0; i < graph::max_sources; ++i) {
        const Types allowed = rule->sources[i] != 0 ? rule->sources[i] : types::optional;
        if ((classify(signature.sources[i]) & allowed) == 0) {
            const std::string_view type = signature.sources[i].name.text();
            return fmt::format("source {} may not be {}", i, type.empty() ? "absent" : type);
        }
    }
    if ((classify(signature.result) & rule->result) == 0) {
        return fmt::format("the result may not be {}", signature.result.name.text());
    }
    for (std::size_t i = rule->params; i < signature.op.params.size(); ++i) {
        if (signature.op.params[i] != 0) {
            return fmt::format("parameter {} is {:#x}, and its meaning is unknown", i,
                               signature.op.params[i]);
        }
    }
    if (rule->accepts != nullptr && !rule->accepts(signature)) {
        return "the rule does not cover this combination of types and parameters";
    }
    if (signature.permuted) {
        return "the result is laid out with its axes in another order";
    }
    return std::nullopt;
}

}  // namespace ggml_openvino::lower

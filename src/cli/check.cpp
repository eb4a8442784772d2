// `check`: one text goes through a model with the plug-in and without. This is its report.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "base/log.h"
#include "cli/accuracy.h"
#include "cli/commands.h"
#include "cli/plugin_notes.h"

namespace ggml_openvino::cli {
namespace {

/// What the report calls a kind of output, and the largest element of one of its rows.
struct Terms {
    const char* outputs;
    const char* same_top;
};

/// In the order of `OutputKind`.
constexpr std::array terms{Terms{"logits", "Same top token:"}, Terms{"embeddings", "Same top value:"},
                           Terms{"scores", "Same top text:"}};

std::string accuracy_lines(std::string_view label, const Accuracy& accuracy) {
    const std::string verdict =
        std::isinf(accuracy.limit)
            ? "with no limit, as the weights are requantized"
            : fmt::format("{} the limit of {:g}", accuracy.is_within_limit() ? "within" : "OVER",
                          accuracy.limit);
    std::string lines = fmt::format("{:<15} {:.6f} on average, {}; at most {:.6f}\n", label,
                                    accuracy.distance.mean_kl, verdict, accuracy.distance.max_kl);
    if (accuracy.from_f32) {
        lines += fmt::format("Against F32:    the plug-in {:.6f}, ggml {:.6f}: {}\n",
                             accuracy.from_f32->plugin, accuracy.from_f32->ggml,
                             accuracy.is_acceptable() ? "the plug-in is no worse" : "the plug-in is OFF");
    }
    return lines;
}

Json accuracy_fields(const Accuracy& accuracy) {
    const std::optional<Arbitration>& from_f32 = accuracy.from_f32;
    return {{"accurate", accuracy.is_acceptable()},
            {"mean_kl", accuracy.distance.mean_kl},
            {"max_kl", accuracy.distance.max_kl},
            {"kl_limit", accuracy.limit},
            {"from_f32", from_f32 ? Json{{"plugin", from_f32->plugin}, {"ggml", from_f32->ggml}} : Json()}};
}

std::string lines_of(const PluginNotes& notes) {
    std::string lines;
    for (const auto& [op, reason] : notes.fallbacks) {
        lines += fmt::format("Falls back:     {}: {}\n", op, reason);
    }
    for (const std::string& device : notes.arithmetic) {
        lines += fmt::format("Arithmetic:     {}\n", device);
    }
    if (!notes.fused_ops.empty()) {
        lines += fmt::format("Trials passed:  {}\n", fmt::join(notes.fused_ops, ", "));
    }
    for (const std::string& warning : notes.warnings) {
        lines += fmt::format("Warning:        {}\n", warning);
    }
    return lines;
}

bool sets_batch_size(const Job& job) {
    return std::ranges::any_of(job.flags, [](const std::string& flag) {
        return flag == "-ub" || flag == "--ubatch-size" || flag == "--ubatch_size";
    });
}

}  // namespace

Report check(const Job& job) {
    log::info("scoring a text with the plug-in");
    const ModelOutputs actual = outputs_with_plugin(job);
    const Accuracy accuracy = judge(job, actual);
    std::string log = actual.log;
    // A device has other kernels for one token than for many.
    std::optional<Accuracy> generation;
    if (actual.kind == OutputKind::logits && !PluginNotes::in(log).arithmetic.empty() &&
        !sets_batch_size(job)) {
        log::info("scoring it with the plug-in, a token at a time");
        const Job stepwise = with_defaults(job, {"-ub", "1"});
        const ModelOutputs tokens = outputs_with_plugin(stepwise);
        generation = judge(stepwise, tokens);
        log += tokens.log;
    }
    const PluginNotes notes = PluginNotes::in(log);
    const bool whole = actual.counters.at("refused_ops").empty();
    const int splits = logged_number(actual.log, "graph splits");
    const Terms& words = terms.at(static_cast<std::size_t>(actual.kind));

    std::string lines = fmt::format("Model:          {}\nRuns whole:     {}, in {} graph splits\n{}",
                                    job.model, whole ? "yes" : "no", splits, lines_of(notes));
    if (actual.kind != OutputKind::logits) {
        lines += fmt::format("Compared:       {}\n", words.outputs);
    }
    lines += fmt::format("{}{:<15} {} of {}\n", accuracy_lines("KL divergence:", accuracy), words.same_top,
                         accuracy.distance.same_top, actual.rows.size());
    if (generation) {
        lines += accuracy_lines("In generation:", *generation);
    }
    Json fields{{"model", job.model},
                {"whole", whole},
                {"graph_splits", splits},
                {"fallbacks", Json::array()},
                {"compared", words.outputs}};
    for (const auto& [op, reason] : notes.fallbacks) {
        fields["fallbacks"].push_back({{"op", op}, {"reason", reason}});
    }
    fields.update(accuracy_fields(accuracy));
    const bool accurate = accuracy.is_acceptable() && (!generation || generation->is_acceptable());
    fields.update({{"accurate", accurate},
                   {"positions", actual.rows.size()},
                   {"same_top", accuracy.distance.same_top},
                   {"generation", generation ? accuracy_fields(*generation) : Json()},
                   {"arithmetic", notes.arithmetic},
                   {"trials_passed", notes.fused_ops},
                   {"warnings", notes.warnings}});
    return {fields, lines, whole && accurate && notes.warnings.empty()};
}

}  // namespace ggml_openvino::cli

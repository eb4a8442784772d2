// `check`: one text goes through a model with the plug-in and without. This is its report.

#include <array>
#include <set>
#include <sstream>

#include "base/log.h"
#include "cli/accuracy.h"
#include "cli/commands.h"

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

/// From the plug-in's own lines.
Json fallbacks(const std::string& log) {
    constexpr std::string_view start = "ggml-openvino: ";
    constexpr std::string_view middle = " is left to the CPU backend: ";
    std::set<std::pair<std::string, std::string>> found;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        const std::size_t from = line.find(start);
        if (const std::size_t to = line.find(middle); from != std::string::npos && to != std::string::npos) {
            found.emplace(line.substr(from + start.size(), to - from - start.size()),
                          line.substr(to + middle.size()));
        }
    }
    Json listed = Json::array();
    for (const auto& [op, reason] : found) {
        listed.push_back({{"op", op}, {"reason", reason}});
    }
    return listed;
}

std::string accuracy_lines(const Accuracy& accuracy) {
    std::string lines = fmt::format("KL divergence:  {:.6f} on average, {} the limit of {}; at most {:.6f}\n",
                                    accuracy.distance.mean_kl, accuracy.is_within_limit() ? "within" : "OVER",
                                    accuracy.limit, accuracy.distance.max_kl);
    if (accuracy.from_f32) {
        lines += fmt::format("Against F32:    the plug-in {:.6f}, ggml {:.6f}: {}\n",
                             accuracy.from_f32->plugin, accuracy.from_f32->ggml,
                             accuracy.is_acceptable() ? "the plug-in is no worse" : "the plug-in is OFF");
    }
    return lines;
}

}  // namespace

Report check(const Job& job) {
    log::info("scoring a text with the plug-in");
    const ModelOutputs actual = outputs_with_plugin(job);
    const Accuracy accuracy = judge(job, actual);
    const Json refused = fallbacks(actual.log);
    const bool whole = actual.counters.at("refused_ops").empty();
    const int splits = logged_number(actual.log, "graph splits");
    const Terms& words = terms.at(static_cast<std::size_t>(actual.kind));

    std::string lines = fmt::format("Model:          {}\nRuns whole:     {}, in {} graph splits\n", job.model,
                                    whole ? "yes" : "no", splits);
    for (const Json& each : refused) {
        lines += fmt::format("Falls back:     {}: {}\n", each["op"].get<std::string>(),
                             each["reason"].get<std::string>());
    }
    if (actual.kind != OutputKind::logits) {
        lines += fmt::format("Compared:       {}\n", words.outputs);
    }
    lines += fmt::format("{}{:<15} {} of {}\n", accuracy_lines(accuracy), words.same_top,
                         accuracy.distance.same_top, actual.rows.size());
    const std::optional<Arbitration>& from_f32 = accuracy.from_f32;
    return {{{"model", job.model},
             {"whole", whole},
             {"graph_splits", splits},
             {"fallbacks", refused},
             {"compared", words.outputs},
             {"accurate", accuracy.is_acceptable()},
             {"mean_kl", accuracy.distance.mean_kl},
             {"max_kl", accuracy.distance.max_kl},
             {"kl_limit", accuracy.limit},
             {"from_f32", from_f32 ? Json{{"plugin", from_f32->plugin}, {"ggml", from_f32->ggml}} : Json()},
             {"positions", actual.rows.size()},
             {"same_top", accuracy.distance.same_top}},
            lines,
            whole && accuracy.is_acceptable()};
}

}  // namespace ggml_openvino::cli

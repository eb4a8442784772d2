// `check`: llama-perplexity scores one text with the plug-in and without.

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "base/error.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/logits.h"

namespace ggml_openvino::cli {
namespace {

/// The second half of them is scored.
constexpr int tokens = 128;

constexpr std::string_view text =
    "The harbour freezes in January, and for six weeks the ferry stays tied to the quay. People who have "
    "business on the island walk there instead, along a line of spruce branches that the pilot sets into "
    "the ice. He measures its thickness every morning with an auger and a notched stick, and chalks the "
    "number on a board outside the post office. At ten centimetres children may cross; at thirty, the "
    "baker's van. Nobody remembers who chose these figures, but nobody has gone through since 1956. In "
    "March the ice turns grey and begins to sing at night. Then the pilot collects his branches, the "
    "engineer warms the ferry's engine, and the shop orders paint, rope and coffee for the summer guests. "
    "By May the water is open as far as one can see, and only the board recalls the road that lay there. ";

struct Scored {
    Logits logits;
    std::string log;
};

/// In llama.cpp the last of two flags wins, so the job's own come after these.
Job with_defaults(Job job) {
    job.flags.insert(job.flags.begin(), {"-c", std::to_string(tokens), "-b", std::to_string(tokens)});
    return job;
}

Scored finish(const HostRun& run, Child& child) {
    if (const int status = child.wait(); status != 0) {
        child.fail(fmt::format("ended with status {}:", status));
    }
    const std::string file = read_file(run / "logits");
    std::filesystem::remove(run / "logits");
    try {
        return {parse_logits(file), child.log()};
    } catch (const Error&) {
        child.fail("wrote no logits; check needs a model that predicts text, and a -c of at most 8192:");
    }
}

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

/// The manual's limit for what the log says of the weights and the KV cache.
double kl_limit(const std::string& log, bool split) {
    const auto has = [&](const char* mark) { return log.find(mark) != std::string::npos; };
    bool rounded = false;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        rounded |= line.find("- type ") != std::string::npos && line.find(" f32:") == std::string::npos &&
                   line.find(" f16:") == std::string::npos;
    }
    const bool coarse_cache =
        has("K (q4") || has("V (q4") || has("K (q5") || has("V (q5") || has("K (iq4") || has("V (iq4");
    const bool fine_cache = has("K (q8_0)") || has("V (q8_0)") || has("K (bf16)") || has("V (bf16)");
    const double weights = logged_number(log, "n_expert") > 0 ? 0.03 : 0.01;
    return std::max(
        {rounded ? weights : 0.0005, split ? 0.001 : 0, fine_cache ? 0.002 : 0, coarse_cache ? 0.1 : 0});
}

Report judge(const Job& job, const Scored& reference, const Scored& actual, const Json& counters) {
    const Json refused = fallbacks(actual.log);
    const bool whole = counters.at("refused_ops").empty();
    const int splits = logged_number(actual.log, "graph splits");
    const Distance distance = compare(reference.logits, actual.logits);
    // llama.cpp keeps the token embedding for its CPU backend, which makes two splits.
    const double limit = kl_limit(actual.log, splits > 2);
    const bool accurate = distance.mean_kl <= limit;

    std::string lines = fmt::format("Model:          {}\nRuns whole:     {}, in {} graph splits\n", job.model,
                                    whole ? "yes" : "no", splits);
    for (const Json& each : refused) {
        lines += fmt::format("Falls back:     {}: {}\n", each["op"].get<std::string>(),
                             each["reason"].get<std::string>());
    }
    lines += fmt::format(
        "KL divergence:  {:.6f} on average, {} the limit of {}; at most {:.6f}\n"
        "Same top token: {} of {}\n",
        distance.mean_kl, accurate ? "within" : "OVER", limit, distance.max_kl, distance.same_top,
        actual.logits.size());
    return {{{"model", job.model},
             {"whole", whole},
             {"graph_splits", splits},
             {"fallbacks", refused},
             {"accurate", accurate},
             {"mean_kl", distance.mean_kl},
             {"max_kl", distance.max_kl},
             {"kl_limit", limit},
             {"positions", actual.logits.size()},
             {"same_top", distance.same_top}},
            lines,
            whole && accurate};
}

}  // namespace

Report check(const Job& job) {
    const HostRun run(with_defaults(job), "llama-perplexity");
    {
        // llama-perplexity wants twice its context.
        std::ofstream file(run / "text");
        for (int i = 0; i < 128; ++i) {
            file << text;
        }
    }
    Words flags{"-f", run / "text", "--chunks", "1", "--kl-divergence-base", run / "logits"};
    Environment environment = run.environment();
    // These programs would serve no other run.
    environment["GGML_OPENVINO_COMPILED_MODEL_CACHE_DIR"] = "off";
    environment.erase("GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY");

    log::info("scoring a text with the plug-in");
    Child with_plugin(run.command(flags), environment, run / "plugin.log");
    const Scored actual = finish(run, with_plugin);
    const Json counters = run.counters(with_plugin);

    log::info("scoring it with ggml's CPU backend");
    flags.insert(flags.end(), {"-dev", "none"});
    Child without(run.command(flags), environment, run / "reference.log");
    return judge(job, finish(run, without), actual, counters);
}

}  // namespace ggml_openvino::cli

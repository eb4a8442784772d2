// A ratio is the median of those within each round, so a machine that gets busier favours neither side.

#include "cli/bench_report.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "cli/quoting.h"

namespace ggml_openvino::cli {
namespace {

/// A smaller gain or loss is within the noise of a few rounds.
constexpr double clear_gain = 1.1;

using Measure = std::function<double(const Speed&)>;

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::vector<double> values(const Contender& contender, const Measure& measure) {
    std::vector<double> found(contender.samples.size());
    std::ranges::transform(contender.samples, found.begin(), measure);
    return found;
}

double ratio(const Contender& above, const Contender& below, const Measure& measure) {
    std::vector<double> found = values(above, measure);
    std::ranges::transform(found, values(below, measure), found.begin(), std::divides());
    return median(found);
}

Json figures(const Contender& contender) {
    Json found{{"device", contender.device}, {"error", nullptr}};
    if (!contender.failure.empty()) {
        found["error"] = contender.failure;
        return found;
    }
    const auto figure = [&](const Measure& measure) {
        return Json{{"median", median(values(contender, measure))}, {"samples", values(contender, measure)}};
    };
    found.update({{"prompt_tokens_per_second", figure(&Speed::prompt)},
                  {"generation_tokens_per_second", figure(&Speed::generation)},
                  {"first_token_seconds", figure(&Speed::first_token)},
                  {"first_start_seconds", contender.first_start}});
    return found;
}

/// How many times as good the plug-in is. `request` is for the prompt and its answer together.
Json ratios(const Contender& ours, const Contest& contest) {
    const auto seconds = [&](const Speed& speed) {
        return contest.size.prompt / speed.prompt + contest.size.answer / speed.generation;
    };
    return {{"prompt", ratio(ours, contest.without, &Speed::prompt)},
            {"generation", ratio(ours, contest.without, &Speed::generation)},
            {"first_token", ratio(contest.without, ours, &Speed::first_token)},
            {"request", ratio(contest.without, ours, seconds)}};
}

std::string row(const std::string& label, const Json& result) {
    if (!result.at("error").is_null()) {
        return fmt::format("{:<24}  failed\n", label);
    }
    const auto cell = [&](const char* field, int digits, const char* name) {
        const double value = result.at(field).at("median");
        const std::string times = result.contains("ratios")
                                      ? fmt::format("{:.2f}x", result.at("ratios").at(name).get<double>())
                                      : "";
        return fmt::format("{:>9.{}f} {:>7}", value, digits, times);
    };
    const std::string line = fmt::format(
        "{:<24}  {}  {}  {}", label, cell("prompt_tokens_per_second", 1, "prompt"),
        cell("generation_tokens_per_second", 1, "generation"), cell("first_token_seconds", 2, "first_token"));
    return std::string(trimmed(line)) + '\n';
}

/// `best` is null if no device could be measured.
Json recommendation(const Contest& contest, const Json* best) {
    if (best == nullptr) {
        return {{"device", nullptr},
                {"text", "the plug-in ran on no device; 'ggml-openvino doctor' may say why."}};
    }
    const double gain = best->at("ratios").at("request");
    const std::string device = best->at("device");
    if (gain < clear_gain) {
        return {
            {"device", nullptr},
            {"text", fmt::format("{} for this model: on {}, such a request runs at {:.2f} times the speed.",
                                 gain * clear_gain > 1 ? "the plug-in makes no clear difference"
                                                       : "do without the plug-in",
                                 device, gain)}};
    }
    return {{"device", device},
            {"text", fmt::format("{}use the plug-in on {}, where such a request is {:.2f} times as fast:\n"
                                 "    ggml-openvino run --device {} -- {}",
                                 contest.host_lacks_simd ? "with this llama.cpp, " : "", device, gain,
                                 shell_line({device}), shell_line(contest.command))}};
}

Words warnings_of(const Contest& contest) {
    Words warnings;
    if (contest.host_lacks_simd) {
        warnings.emplace_back(
            "this llama.cpp's CPU backend was built without SIMD (AVX2), so the ratios flatter the plug-in; "
            "compare with a build for this CPU");
    }
    for (const Contender& each : contest.with) {
        if (!each.failure.empty()) {
            warnings.push_back(fmt::format("on {}, {}", each.device, each.failure));
        } else if (!each.refused_ops.empty()) {
            warnings.push_back(
                fmt::format("on {}, ggml's CPU backend computed {}; 'ggml-openvino check' says why",
                            each.device, fmt::join(each.refused_ops, ", ")));
        }
    }
    return warnings;
}

}  // namespace

Report summarize(const Contest& contest) {
    const Json without = figures(contest.without);
    std::string text = fmt::format(
        "Model:      {}\n{}llama.cpp:  {}, {} threads\n"
        "Request:    a prompt of {} tokens and an answer of {}; the median of {}\n\n"
        "{:<24}  {:>17}  {:>17}  {:>17}\n{}",
        printable(contest.model),
        contest.flags.empty() ? "" : fmt::format("Flags:      {}\n", shell_line(contest.flags)),
        contest.host_build, contest.threads, contest.size.prompt, contest.size.answer,
        contest.without.samples.size(), "", "PROMPT, T/S", "GENERATION, T/S", "FIRST TOKEN, S",
        row("Without, on " + contest.without.device, without));

    Json with = Json::array();
    for (const Contender& each : contest.with) {
        Json result = figures(each);
        if (each.failure.empty()) {
            result.update({{"ratios", ratios(each, contest)}, {"refused_ops", each.refused_ops}});
        }
        text += row("Plug-in on " + each.device, result);
        with.push_back(result);
    }
    const Json* best = nullptr;
    for (const Json& each : with) {
        if (each.contains("ratios") &&
            (best == nullptr || each.at("ratios").at("request") > best->at("ratios").at("request"))) {
            best = &each;
        }
    }

    text += '\n';
    const Words warnings = warnings_of(contest);
    for (const std::string& warning : warnings) {
        text += fmt::format("Warning: {}\n", warning);
    }
    const Json advice = recommendation(contest, best);
    return {{{"model", contest.model},
             {"flags", contest.flags},
             {"llama_cpp", contest.host_build},
             {"threads", contest.threads},
             {"prompt_tokens", contest.size.prompt},
             {"answer_tokens", contest.size.answer},
             {"host_lacks_simd", contest.host_lacks_simd},
             {"without", without},
             {"with", with},
             {"recommendation", advice},
             {"warnings", warnings}},
            text + fmt::format("Recommendation: {}\n", advice.at("text").get<std::string>()),
            best != nullptr};
}

bool lacks_avx2(const std::string& log) {
    const std::size_t start = log.find("system_info:");
    return start != std::string::npos &&
           log.substr(start, log.find('\n', start) - start).find(" AVX2 = 1") == std::string::npos;
}

}  // namespace ggml_openvino::cli

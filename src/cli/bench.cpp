// `bench`: llama-server as it is, and with the plug-in on each device, take turns at the same request.

#include <fmt/ranges.h>

#include <sstream>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/bench_report.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/privacy.h"
#include "cli/quoting.h"
#include "cli/server.h"
#include "os/cpu.h"

namespace ggml_openvino::cli {
namespace {

namespace fs = std::filesystem;

/// A list that the user gives shares one model, so it is one contender.
std::vector<Contender> contenders() {
    if (settings().devices_are_chosen) {
        return {{fmt::to_string(fmt::join(settings().devices, ","))}};
    }
    std::vector<Contender> found;
    const Json inventory = plugin_inventory();
    for (const Json& device : inventory.at("devices")) {
        found.push_back({device.at("name")});
    }
    return found;
}

/// Those to which llama.cpp gave layers. Empty for its CPU backend alone.
Words devices_in(const std::string& log) {
    constexpr std::string_view mark = ": using device ";
    Words names;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        if (const std::size_t at = line.find(mark); at != std::string::npos) {
            const std::size_t start = at + mark.size();
            const std::string name = line.substr(start, line.find(' ', start) - start);
            std::erase(names, name);
            names.push_back(name);
        }
    }
    return names;
}

/// Without keys and tokens, since the result may be posted.
Words shown_flags(const Job& job) {
    Words flags = unlocked(job).flags;
    for (std::size_t i = 1; i < flags.size(); ++i) {
        if (flags[i - 1] == "-hft" || flags[i - 1] == "--hf-token") {
            flags[i] = "TOKEN";
        }
    }
    return flags;
}

Job on_device(Job job, const std::string& device) {
    job.device = device;
    return job;
}

/// A device that fails drops out, and the others go on.
void take_turn(Contender& contender, const Job& job, RequestSize size) try {
    const TimedRun run = time_server(on_device(job, contender.device), /*with_plugin=*/true, size);
    if (size.answer == 0) {
        contender.first_start = run.speed.first_token;
        return;
    }
    contender.samples.push_back(run.speed);
    contender.refused_ops.clear();
    for (const auto& refused : run.counters.at("refused_ops").items()) {
        contender.refused_ops.push_back(refused.key());
    }
} catch (const Error& error) {
    contender.failure = error.what();
}

Contest hold_contest(const Job& job, const BenchOptions& options) {
    Contest contest{
        job.model, shown_flags(job), {fs::path(job.llama_cpp) / "llama-server", job.model_flag, job.model}};
    contest.command.insert(contest.command.end(), contest.flags.begin(), contest.flags.end());
    contest.with = contenders();

    const auto turns = static_cast<std::size_t>(options.rounds + 1) * (contest.with.size() + 1);
    std::size_t turn = 0;
    // The round before the first brings the model into the system's cache, and its programs into ours.
    for (int round = 0; round <= options.rounds; ++round) {
        const RequestSize size = round > 0 ? options.size : RequestSize{0, 0};
        const std::string stage = round > 0 ? fmt::format("round {}", round) : "a first start";
        log::info("[{}/{}] {}, without the plug-in", ++turn, turns, stage);
        const TimedRun run = time_server(job, /*with_plugin=*/false, size);
        if (round > 0) {
            contest.without.samples.push_back(run.speed);
            contest.size = run.size;
        } else {
            const Words gpus = devices_in(run.log);
            contest.without = {
                gpus.empty() ? "CPU" : fmt::to_string(fmt::join(gpus, ",")), {}, run.speed.first_token};
            contest.host_build = run.host_build;
            contest.threads = logged_number(run.log, "system_info: n_threads");
            contest.host_lacks_simd = gpus.empty() && os::cpu().avx2 && lacks_avx2(run.log);
        }
        for (Contender& contender : contest.with) {
            ++turn;
            if (contender.failure.empty()) {
                log::info("[{}/{}] {}, with the plug-in on {}", turn, turns, stage, contender.device);
                take_turn(contender, job, size);
            }
        }
    }
    return contest;
}

/// All that the user's words and environment name, or that we have found.
Words known_folders(const Job& job) {
    Words paths = job.flags;
    paths.insert(paths.end(), {plugin_path(), host_program(job, "llama-server"), fs::current_path() / ""});
    if (job.model_flag == "-m") {
        paths.insert(paths.end(), {job.model, fs::weakly_canonical(job.model)});
    }
    if (settings().cache_dir) {
        paths.push_back(*settings().cache_dir / "");
    }
    for (const auto& [name, value] : os::process_environment()) {
        if (name == "HOME" || name == "TMPDIR" || name.starts_with("XDG_") || name.ends_with("_CACHE_DIR")) {
            paths.push_back(fmt::format("{}/", unquoted(value)));
        } else if (name.starts_with("GGML_") || name.starts_with("LLAMA_")) {
            paths.emplace_back(unquoted(value));
        }
    }
    Words folders;
    for (const fs::path path : paths) {
        std::error_code ignored;
        folders.push_back(path.is_absolute() && fs::is_directory(path, ignored) ? path : path.parent_path());
    }
    return folders;
}

std::string markdown(const Job& job, const Contest& contest, const Report& speed, const Report& examination) {
    const Words folders = known_folders(job);
    const auto section = [&](const std::string& title, const std::string& text) {
        return fmt::format("\n### {}\n\n{}", title, markdown_block(without_folders(text, folders)));
    };
    std::string text = "## ggml-openvino " GGML_OPENVINO_VERSION " on this machine\n" +
                       section("bench", speed.text) + section("doctor", examination.text);
    for (const Contender& contender : contest.with) {
        if (!contender.failure.empty()) {
            continue;
        }
        log::info("checking the results on {}", contender.device);
        std::string verdict;
        try {
            verdict = check(on_device(unlocked(job), contender.device)).text;
        } catch (const Error& error) {
            verdict = fmt::format("Not checked:    {}", error.what());
        }
        text += section("check", fmt::format("Device:         {}\n{}", contender.device, verdict));
    }
    return text;
}

}  // namespace

Report bench(const Job& job, const BenchOptions& options) {
    if (asks_for_embeddings(job) || asks_for_reranking(job)) {
        throw Error("bench needs a model that generates text; leave out --embeddings and --reranking");
    }
    const fs::path server = host_program(job, "llama-server");
    // Before the settings are read, since it reports their warnings.
    const Report examination = options.report ? doctor(server) : Report();
    const Contest contest = hold_contest(job, options);
    Report report = summarize(contest);
    if (options.report) {
        report.text = markdown(job, contest, report, examination);
        report.json["report"] = report.text;
    }
    return report;
}

}  // namespace ggml_openvino::cli

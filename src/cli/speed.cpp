// The rates are those that llama-server reports for a request, so they include sampling, as a user's do.

#include "cli/speed.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "base/error.h"
#include "cli/installation.h"
#include "cli/sample_text.h"
#include "cli/server.h"

namespace ggml_openvino::cli {
namespace {

constexpr int first_prompt = 16;

/// The llama.cpp that has no plug-in would reject the name of its device.
Job without_our_devices(Job job) {
    Words& flags = job.flags;
    for (std::size_t i = flags.size(); i-- > 1;) {
        if ((flags[i - 1] == "-dev" || flags[i - 1] == "--device") && flags[i].starts_with("OPENVINO")) {
            const auto value = flags.begin() + static_cast<std::ptrdiff_t>(i--);
            flags.erase(value - 1, value + 1);
        }
    }
    return job;
}

class Requests {
public:
    explicit Requests(Server& server)
        : server_(server), text_(server.ask("/tokenize", {{"content", sample_text}}).at("tokens")) {
        if (text_.empty()) {
            throw Error("the model has no vocabulary; bench needs one that generates text");
        }
    }

    /// Returns the server's timings.
    Json send(RequestSize size) {
        Json prompt = Json::array();
        while (std::ssize(prompt) < size.prompt) {
            prompt.push_back(text_[prompt.size() % text_.size()]);
        }
        // The server fails an answer that is not UTF-8. Keeping to the text's tokens costs less than a
        // grammar.
        Json bias = Json::array();
        for (const int token : text_.get<std::set<int>>()) {
            bias.push_back({token, 1000});
        }
        return server_
            .ask("/completion", {{"prompt", prompt},
                                 {"n_predict", size.answer},
                                 {"logit_bias", bias},
                                 {"seed", 1},
                                 {"ignore_eos", true},
                                 {"cache_prompt", false}})
            .at("timings");
    }

private:
    Server& server_;
    Json text_;
};

}  // namespace

TimedRun time_server(const Job& job, bool with_plugin, RequestSize size) {
    const std::string context = std::to_string(std::max(2048, size.prompt + size.answer + first_prompt));
    const HostRun run(with_defaults(unlocked(without_our_devices(job)), {"-c", context, "-np", "1"}),
                      "llama-server");
    Environment environment = with_plugin ? run.environment() : run.environment_without_plugin();
    environment.erase("GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY");

    TimedRun timed;
    const auto start = std::chrono::steady_clock::now();
    Server server(run, environment, with_plugin ? Words{"-dev", device_names()} : Words());
    Requests requests(server);
    requests.send({first_prompt, 1});
    timed.speed.first_token = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

    const Json properties = server.ask("/props");
    timed.host_build = properties.value("build_info", "");
    if (size.answer > 0) {
        const int room = properties.at("default_generation_settings").at("n_ctx").get<int>() - first_prompt;
        size.answer = std::min(size.answer, room / 2);
        size.prompt = std::min(size.prompt, room - size.answer);
        // The first batch of a size pays for memory and, on some devices, for a program.
        requests.send({size.prompt, 2});
        const Json timings = requests.send(size);
        timed.speed.prompt = timings.at("prompt_per_second");
        timed.speed.generation = timings.at("predicted_per_second");
        timed.size = {timings.at("prompt_n"), timings.at("predicted_n")};
    }
    const Child& ended = server.stop();
    timed.log = ended.log();
    if (with_plugin) {
        timed.counters = run.counters(ended);
    } else if (run.has_counters()) {
        throw Error(
            "{} brings in the plug-in by itself, so there is nothing to compare with; name the folder of the "
            "real llama-server with --llama-cpp",
            host_program(job, "llama-server").string());
    }
    return timed;
}

}  // namespace ggml_openvino::cli

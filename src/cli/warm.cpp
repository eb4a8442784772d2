// `warm`: a llama-server with the user's flags gets a request of each shape that could need a program.

#include <algorithm>
#include <array>
#include <functional>

#include "base/error.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/server.h"

namespace ggml_openvino::cli {
namespace {

using Tokens = std::vector<int>;

/// llama.cpp pads the length of the KV cache to a multiple of this.
constexpr int kv_step = 256;

/// Room at the end of a prompt for what is generated.
constexpr int margin = 4;

/// What would lock us out of our own server. None shapes a graph.
struct AccessFlag {
    std::string_view flag;
    const char* variable;
};
constexpr auto access_flags = std::to_array<AccessFlag>({{"--api-key", "LLAMA_API_KEY"},
                                                         {"--api-key-file", "LLAMA_ARG_API_KEY_FILE"},
                                                         {"--api-prefix", "LLAMA_ARG_API_PREFIX"},
                                                         {"--ssl-key-file", "LLAMA_ARG_SSL_KEY_FILE"},
                                                         {"--ssl-cert-file", "LLAMA_ARG_SSL_CERT_FILE"},
                                                         {"--host", "LLAMA_ARG_HOST"}});

Job unlocked(const Job& job) {
    Job open{job.model, {}, job.llama_cpp};
    for (std::size_t i = 0; i < job.flags.size(); ++i) {
        if (std::ranges::count(access_flags, job.flags[i], &AccessFlag::flag) > 0) {
            ++i;
        } else {
            open.flags.push_back(job.flags[i]);
        }
    }
    return open;
}

bool serves_embeddings(const Job& job, const Environment& environment) {
    const auto asks = [](const std::string& flag) {
        return flag.starts_with("--embedding") || flag.starts_with("--rerank");
    };
    return std::ranges::any_of(job.flags, asks) || environment.contains("LLAMA_ARG_EMBEDDINGS") ||
           environment.contains("LLAMA_ARG_RERANKING");
}

/// Such a target has a program for each bucket of batch size and KV length. The others need only see that
/// each size varies.
bool has_static_shapes() {
    return std::ranges::any_of(settings().devices, [](const std::string& device) {
        return settings().target_for(device) == TargetKind::static_shapes;
    });
}

/// From `first`, doubling, and then `last`.
std::vector<int> doublings(int first, int last) {
    std::vector<int> sizes;
    for (int size = first; size < last; size *= 2) {
        sizes.push_back(size);
    }
    sizes.push_back(last);
    return sizes;
}

/// The requests, in steps that are worth a line of progress.
class WarmUpPlan {
public:
    WarmUpPlan(Server& server, bool embeddings) : server_(server), embeddings_(embeddings) {
        const Json properties = server.ask("/props");
        slots_ = properties.at("total_slots");
        context_ = properties.at("default_generation_settings").at("n_ctx");
        const int logged = logged_number(server.log(), "n_ubatch");
        batch_ = std::min(logged > 0 ? logged : 512, context_ - margin);
    }

    void send_all(bool every_bucket, bool with_progress) {
        std::vector<std::pair<std::string, std::function<void()>>> steps;
        if (every_bucket) {
            for (const int length : doublings(kv_step, embeddings_ ? batch_ + margin : context_)) {
                steps.emplace_back(fmt::format("every batch size, in a context of {} tokens", length),
                                   [=, this] { every_batch_size(length - margin); });
            }
        }
        steps.emplace_back("short prompts", [this] { short_prompts(); });
        steps.emplace_back("a long prompt", [this] { long_prompt(); });
        if (slots_ > 1) {
            steps.emplace_back(fmt::format("{} slots", slots_), [this] { several_slots(); });
        }
        if (!embeddings_) {
            steps.emplace_back("a shifted context", [this] { shift(); });
        }
        for (std::size_t i = 0; i < steps.size(); ++i) {
            if (with_progress) {
                log::info("[{}/{}] {}", i + 1, steps.size(), steps[i].first);
            }
            steps[i].second();
        }
    }

private:
    /// Every vocabulary has these tokens. Each call starts with another, so that no slot has them yet.
    Tokens fresh(int count) {
        ++calls_;
        Tokens tokens(static_cast<std::size_t>(count));
        std::ranges::generate(tokens, [this, i = 0]() mutable { return 40 + (calls_ + 7 * i++) % 83; });
        return tokens;
    }

    /// The prompt is a list of tokens, or a list of such lists for as many slots at once.
    void send(const Json& prompt, Json options = Json::object()) {
        if (embeddings_) {
            server_.ask("/embedding", {{"content", prompt}});
            return;
        }
        // The server fails a request whose text is not UTF-8, which made-up prompts invite.
        options.update(
            {{"prompt", prompt}, {"n_predict", 2}, {"ignore_eos", true}, {"grammar", "root ::= [a-z ]+"}});
        server_.ask("/completion", options);
    }

    /// The slot keeps what a prompt shares with the last, so only each new ending is computed.
    void every_batch_size(int length) {
        Tokens prompt = fresh(length);
        send(prompt, {{"id_slot", 0}});
        for (const int size : doublings(1, std::min(batch_, length))) {
            const Tokens ending = fresh(size);
            std::ranges::copy(ending, prompt.end() - size);
            send(embeddings_ ? ending : prompt, {{"id_slot", 0}});
        }
    }

    void short_prompts() {
        for (const int size : {1, 2, 7, 40}) {
            send(fresh(std::min(size, batch_)));
        }
    }

    /// Its first batch asks for no output, and its last has a longer KV cache.
    void long_prompt() {
        send(fresh(embeddings_ ? batch_ : std::min(std::max(batch_, kv_step) + 50, context_ - margin)));
    }

    void several_slots() {
        // The slots may share one context.
        const int longest = std::clamp(std::min(batch_, context_ / slots_ - margin), 1, 24);
        for (int count = 2; count <= slots_; ++count) {
            Json prompts = Json::array();
            for (int i = 0; i < count; ++i) {
                prompts.push_back(fresh(std::max(1, longest - 3 * i)));
            }
            send(prompts);
        }
        for (int slot = 0; slot < slots_; ++slot) {
            send(fresh(longest), {{"id_slot", slot}});
        }
    }

    /// Reusing a prompt's end after a cut runs the graph of a context shift, where the model allows one.
    void shift() {
        Tokens prompt = fresh(std::min(48, context_ - margin));
        send(prompt, {{"id_slot", 0}});
        prompt.erase(prompt.begin() + std::ssize(prompt) / 4, prompt.begin() + std::ssize(prompt) / 2);
        send(prompt, {{"id_slot", 0}, {"n_cache_reuse", 8}});
    }

    Server& server_;
    bool embeddings_;
    int slots_ = 0;
    int context_ = 0;  ///< Of one slot.
    int batch_ = 0;
    int calls_ = 0;
};

}  // namespace

Report warm(const Job& job) {
    if (!settings().cache_dir) {
        throw Error("the model cache is off; set GGML_OPENVINO_COMPILED_MODEL_CACHE_DIR to a folder");
    }
    const HostRun run(unlocked(job), "llama-server");
    Environment environment = run.environment();
    for (const AccessFlag& each : access_flags) {
        environment.erase(each.variable);
    }
    const bool embeddings = serves_embeddings(job, environment);

    log::info("loading {}", job.model);
    environment["GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY"] = std::string("off");
    Server filling(run, environment);
    WarmUpPlan(filling, embeddings).send_all(has_static_shapes(), /*with_progress=*/true);
    const Json counters = filling.stop();
    const int compiled = counters.at("compiles");
    const int found = counters.at("disk_hits");
    const std::string folder = *settings().cache_dir;
    if (const int stored = counters.at("disk_writes"); stored < compiled) {
        throw Error(
            "only {} of {} programs could be stored in {}; 'ggml-openvino doctor' looks at the folder, "
            "and GGML_OPENVINO_CACHE_MAX_SIZE caps it",
            stored, compiled, folder);
    }

    log::info("starting again, with compiling forbidden");
    environment["GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY"] = std::string("on");
    Server proving(run, environment);
    WarmUpPlan(proving, embeddings).send_all(/*every_bucket=*/false, /*with_progress=*/false);
    proving.stop();

    return {{{"model", job.model}, {"folder", folder}, {"compiled", compiled}, {"already_cached", found}},
            fmt::format("Compiled {} and found {} in {}\n", compiled, found, folder)};
}

}  // namespace ggml_openvino::cli

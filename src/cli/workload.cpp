// Prompts are made-up tokens that every vocabulary has, so no text and no tokenizer is needed.

#include "cli/workload.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <future>
#include <random>

#include "base/log.h"

namespace ggml_openvino::cli {
namespace {

/// llama.cpp pads the length of the KV cache to a multiple of this.
constexpr int kv_step = 256;

/// Room at the end of a prompt for what is generated.
constexpr int margin = 4;

constexpr int first_token = 40;
constexpr int token_choices = 83;

/// From `first`, doubling, and then `last`.
std::vector<int> doublings(int first, int last) {
    std::vector<int> sizes;
    for (int size = first; size < last; size *= 2) {
        sizes.push_back(size);
    }
    sizes.push_back(last);
    return sizes;
}

}  // namespace

Workload::Workload(Server& server, bool embeddings, bool every_bucket)
    : server_(server), embeddings_(embeddings), every_bucket_(every_bucket) {
    const Json properties = server.ask("/props");
    slots_ = properties.at("total_slots");
    context_ = properties.at("default_generation_settings").at("n_ctx");
    const std::string log = server.log();
    const int logged = logged_number(log, "n_ubatch");
    batch_ = std::min(logged > 0 ? logged : 512, context_ - margin);
    unified_ = !logged_value(log, "kv_unified").starts_with("false");
}

std::pair<std::string, Json> Workload::request(const Json& prompt, int new_tokens, Json options) const {
    if (embeddings_) {
        return {"/embedding", {{"content", prompt}}};
    }
    // The server fails a request whose text is not UTF-8, which made-up prompts invite.
    options.update({{"prompt", prompt},
                    {"n_predict", new_tokens},
                    {"ignore_eos", true},
                    {"grammar", "root ::= [a-z ]+"}});
    return {"/completion", options};
}

void Workload::send(const Json& prompt, Json options) {
    const auto [path, body] = request(prompt, 2, std::move(options));
    server_.ask(path, body);
}

/// Each call starts with another token, so that no slot has them yet.
Workload::Tokens Workload::fresh(int count) {
    ++calls_;
    Tokens tokens(static_cast<std::size_t>(count));
    std::ranges::generate(
        tokens, [this, i = 0]() mutable { return first_token + (calls_ + 7 * i++) % token_choices; });
    return tokens;
}

void Workload::send_plan() {
    std::vector<std::pair<std::string, std::function<void()>>> steps;
    if (every_bucket_) {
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
        log::info("[{}/{}] {}", i + 1, steps.size(), steps[i].first);
        steps[i].second();
    }
}

/// The slot keeps what a prompt shares with the last, so only each new ending is computed.
void Workload::every_batch_size(int length) {
    Tokens prompt = fresh(length);
    send(prompt, {{"id_slot", 0}});
    for (const int size : doublings(1, std::min(batch_, length))) {
        const Tokens ending = fresh(size);
        std::ranges::copy(ending, prompt.end() - size);
        send(embeddings_ ? ending : prompt, {{"id_slot", 0}});
    }
}

void Workload::short_prompts() {
    for (const int size : {1, 2, 7, 40}) {
        send(fresh(std::min(size, batch_)));
    }
}

/// Its first batch asks for no output, and its last has a longer KV cache.
void Workload::long_prompt() {
    send(fresh(embeddings_ ? batch_ : std::min(std::max(batch_, kv_step) + 50, context_ - margin)));
}

void Workload::several_slots() {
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
void Workload::shift() {
    Tokens prompt = fresh(std::min(48, context_ - margin));
    send(prompt, {{"id_slot", 0}});
    prompt.erase(prompt.begin() + std::ssize(prompt) / 4, prompt.begin() + std::ssize(prompt) / 2);
    send(prompt, {{"id_slot", 0}, {"n_cache_reuse", 8}});
}

Workload::Tally Workload::send_traffic(std::uint32_t seed) const {
    const int clients = slots_ + 1;
    const int each = std::max(2, (every_bucket_ ? 96 : 24) / clients);
    std::vector<std::future<int>> failures;
    failures.reserve(static_cast<std::size_t>(clients));
    for (int client = 0; client < clients; ++client) {
        failures.push_back(std::async(std::launch::async, &Workload::failures_of_client, this,
                                      seed * 1000 + static_cast<std::uint32_t>(client), each));
    }
    Tally tally{.sent = clients * each};
    for (std::future<int>& count : failures) {
        tally.failed += count.get();
    }
    return tally;
}

int Workload::failures_of_client(std::uint32_t seed, int requests) const {
    constexpr int most_new_tokens = 12;
    const int room = (unified_ ? context_ / slots_ : context_) - most_new_tokens - margin;
    // Where one program serves any depth, deep prompts would only take long.
    const int longest = std::max(1, std::min(room, embeddings_     ? batch_
                                                   : every_bucket_ ? room
                                                                   : batch_ + 64));

    std::mt19937 random(seed);
    const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
    Tokens prompt;
    int failed = 0;
    for (int i = 0; i < requests; ++i) {
        // Each doubling of the length is as likely as the next. Some prompts start as the last one did.
        const double exponent = std::uniform_real_distribution(0.0, 1.0)(random);
        const auto length = static_cast<int>(std::lround(std::pow(longest, exponent)));
        prompt.resize(up_to(3) == 1 ? std::min(prompt.size(), static_cast<std::size_t>(up_to(length))) : 0);
        while (std::ssize(prompt) < length) {
            prompt.push_back(first_token + up_to(token_choices) - 1);
        }
        const auto [path, body] = request(prompt, up_to(most_new_tokens), Json::object());
        failed += server_.serves(path, body) ? 0 : 1;
    }
    return failed;
}

}  // namespace ggml_openvino::cli

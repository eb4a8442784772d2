#pragma once

// The requests that `warm` sends to a llama-server: a plan that walks the shapes that could need a program,
// and random traffic, which knows nothing of that plan and so can put it to the test.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "cli/server.h"

namespace ggml_openvino::cli {

class Workload {
public:
    /// With `every_bucket`, each size needs a program of its own. Otherwise a size need only be seen to vary.
    Workload(Server& server, bool embeddings, bool every_bucket);

    /// Logs a line for each step. Throws if a request fails.
    void send_plan();

    struct Tally {
        int sent = 0;
        int failed = 0;
    };

    /// More clients than there are slots each send prompts of random lengths, all at once.
    [[nodiscard]] Tally send_traffic(std::uint32_t seed) const;

private:
    using Tokens = std::vector<int>;

    /// The path and the body. The prompt is a list of tokens, or a list of such lists for as many slots at
    /// once.
    [[nodiscard]] std::pair<std::string, Json> request(const Json& prompt, int new_tokens,
                                                       Json options) const;
    void send(const Json& prompt, Json options = Json::object());
    Tokens fresh(int count);

    // The steps of the plan.
    void every_batch_size(int length);
    void short_prompts();
    void long_prompt();
    void several_slots();
    void shift();

    [[nodiscard]] int failures_of_client(std::uint32_t seed, int requests) const;

    Server& server_;
    bool embeddings_;
    bool every_bucket_;
    bool unified_ = false;  ///< Whether the slots share one context.
    int slots_ = 0;
    int context_ = 0;  ///< Of one slot.
    int batch_ = 0;
    int calls_ = 0;
};

}  // namespace ggml_openvino::cli

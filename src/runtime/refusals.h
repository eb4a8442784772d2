#pragma once

// The answer to ggml's `supports_op`. What is refused here goes to ggml's CPU backend.

#include <mutex>
#include <set>
#include <string>

#include "host/host.h"
#include "runtime/proof/prover.h"
#include "runtime/target.h"

namespace ggml_openvino::runtime {

/// Answers whether we run an op, and accounts for each one that is left to ggml's CPU backend.
class Refusals {
public:
    Refusals(const host::Host& host, Prover& prover, const Target& target, bool log_all)
        : host_(host), prover_(prover), target_(target), log_all_(log_all) {}

    [[nodiscard]] Prover& prover() const { return prover_; }

    /// Whether the scheduler may send us the node. That includes one that we only pass on.
    [[nodiscard]] bool supports(const host::GgmlTensor& node);

    /// Whether the node is refused, and yet has to be sent to us, because its result has a lasting place in a
    /// buffer. The scheduler would abort rather than let the CPU backend write there, so the stream asks that
    /// backend itself.
    [[nodiscard]] bool passes_on(const host::GgmlTensor& node);

private:
    [[nodiscard]] bool is_pinned(const host::GgmlTensor& node) const;

    /// Logs the reason.
    [[nodiscard]] bool refuses(const host::GgmlTensor& node);

    const host::Host& host_;
    Prover& prover_;
    const Target& target_;
    bool log_all_;
    std::mutex mutex_;
    std::set<std::string> logged_;
};

}  // namespace ggml_openvino::runtime

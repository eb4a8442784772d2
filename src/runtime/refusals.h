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

    [[nodiscard]] bool supports(const host::GgmlTensor& node);

private:
    const host::Host& host_;
    Prover& prover_;
    const Target& target_;
    bool log_all_;
    std::mutex mutex_;
    std::set<std::string> logged_;
};

}  // namespace ggml_openvino::runtime

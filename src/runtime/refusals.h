#pragma once

#include <mutex>
#include <set>
#include <string>

#include "base/settings.h"
#include "host/host.h"
#include "runtime/prover.h"

namespace ggml_openvino::runtime {

/// Answers whether we run an op, and accounts for each one that is left to ggml's CPU backend.
class Refusals {
public:
    Refusals(const host::Host& host, Prover& prover, Target target, bool log_all)
        : host_(host), prover_(prover), target_(target), log_all_(log_all) {}

    [[nodiscard]] bool supports(const host::Tensor& node);

private:
    const host::Host& host_;
    Prover& prover_;
    Target target_;
    bool log_all_;
    std::mutex mutex_;
    std::set<std::string> logged_;
};

}  // namespace ggml_openvino::runtime

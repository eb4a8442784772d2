#pragma once

#include <mutex>
#include <set>
#include <string>

#include "base/settings.h"
#include "host/abi.h"

namespace ggml_openvino::runtime {

/// Answers whether we run an op, and accounts for each one that is left to ggml's CPU backend.
class Refusals {
public:
    Refusals(Target target, bool log_all) : target_(target), log_all_(log_all) {}

    [[nodiscard]] bool supports(const host::Tensor& node);

private:
    Target target_;
    bool log_all_;
    std::mutex mutex_;
    std::set<std::string> logged_;
};

}  // namespace ggml_openvino::runtime

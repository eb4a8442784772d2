// An op is refused if it has no rule, if the target declines it, or if it fails its proof.

#include "runtime/refusals.h"

#include "base/log.h"
#include "base/notice.h"
#include "graph/capture.h"
#include "graph/text.h"
#include "runtime/counters.h"

namespace ggml_openvino::runtime {

bool Refusals::supports(const host::GgmlTensor& node) {
    if (!refuses(node)) {
        return true;
    }
    counters().count_refusal(host_.function_name(node));
    return is_pinned(node);
}

bool Refusals::passes_on(const host::GgmlTensor& node) {
    return (node.flags & host::GgmlTensor::compute_flag) != 0 && is_pinned(node) && refuses(node);
}

bool Refusals::is_pinned(const host::GgmlTensor& node) const {
    return host_.usage_of(node.view_src != nullptr ? *node.view_src : node) != host::Usage::compute;
}

bool Refusals::refuses(const host::GgmlTensor& node) {
    if (host_.computes_nothing(node)) {
        return false;
    }
    const graph::Signature signature = graph::signature(host_, node);
    const std::optional<std::string> ours = refusal(target_, signature);
    const std::optional<std::string> reason = ours ? ours : prover_.objection(node);
    if (!reason) {
        return false;
    }
    const std::string line =
        fmt::format("{} is left to the CPU backend: {}", graph::describe(signature), *reason);
    const std::scoped_lock lock(mutex_);
    if (log_all_) {
        log::warning("{}", line);  // Who asks for these should not need -lv as well.
    } else if (logged_.insert(line).second) {
        if (ours) {
            log::info("{}", line);
        } else {
            // That a host contradicts a rule must be seen, and it comes to light while `--fit` hides the log.
            give_notice(line);
        }
    }
    return true;
}

}  // namespace ggml_openvino::runtime

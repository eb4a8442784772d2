// An op is refused if it has no rule, if the target declines it, or if it fails its proof.

#include "runtime/refusals.h"

#include "base/log.h"
#include "base/notice.h"
#include "graph/capture.h"
#include "graph/text.h"
#include "runtime/counters.h"

namespace ggml_openvino::runtime {

bool Refusals::supports(const host::GgmlTensor& node) {
    if (host_.computes_nothing(node)) {
        return true;
    }
    const graph::Signature signature = graph::signature(host_, node);
    const std::optional<std::string> ours = refusal(target_, signature);
    const std::optional<std::string> reason = ours ? ours : prover_.objection(node);
    if (!reason) {
        return true;
    }
    counters().count_refusal(signature.op.name.text());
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
    return false;
}

}  // namespace ggml_openvino::runtime

#include "runtime/refusals.h"

#include "base/log.h"
#include "graph/capture.h"
#include "graph/text.h"
#include "lower/lower.h"
#include "runtime/counters.h"

namespace ggml_openvino::runtime {

bool Refusals::supports(const host::Tensor& node) {
    if (host_.computes_nothing(node)) {
        return true;
    }
    const graph::Signature signature = graph::signature(host_, node);
    const std::optional<std::string> refusal = lower::refusal(signature, target_);
    const std::optional<std::string> reason = refusal ? refusal : prover_.objection(node);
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
        // That we lack a rule is usual. That a host contradicts one is not.
        log::write(refusal ? log::Level::info : log::Level::warning, line);
    }
    return false;
}

}  // namespace ggml_openvino::runtime

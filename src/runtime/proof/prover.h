#pragma once

// Upstream changes what an op means and keeps its name. So on a host that we have not tested, each kind of op
// is computed on a small example, with the model's types and parameters, by its rule and by the host's CPU
// backend. The rule is used only if the two agree.

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/digest.h"
#include "base/settings.h"
#include "host/host.h"
#include "host/lone_op.h"
#include "lower/shapes.h"
#include "runtime/proof/verdicts.h"
#include "runtime/target.h"

namespace ggml_openvino::runtime {

/// Any thread may call.
class Prover {
public:
    using OpenTarget = std::function<std::unique_ptr<Target>()>;

    /// `open_target` gives the target on which rules compute, when the first proof needs it.
    Prover(const host::Host& host, const Settings& settings, OpenTarget open_target)
        : host_(host), settings_(settings), open_target_(std::move(open_target)) {}

    /// Why the node's rule must not be used in this host. Nothing if the host is tested or no rule takes the
    /// node.
    [[nodiscard]] std::optional<std::string> objection(const host::GgmlTensor& node);

    /// The same for a node that a rule takes, whether the host is tested or not.
    [[nodiscard]] std::optional<std::string> prove(const host::GgmlTensor& node);

private:
    /// How far the two results are apart. Throws if either side gives none.
    double disagreement(const host::LoneOp& op, const graph::Signature& signature,
                        const lower::Example& example);
    void compute_by_rule(const host::LoneOp& op);

    const host::Host& host_;
    const Settings& settings_;
    OpenTarget open_target_;
    std::mutex mutex_;
    std::optional<Verdicts> verdicts_;
    /// Proofs that could not be made. The next process tries again.
    std::map<Digest, std::string> failures_;
    std::unique_ptr<Target> target_;
};

}  // namespace ggml_openvino::runtime

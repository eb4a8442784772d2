#pragma once

// Upstream changes what an op means and keeps its name. So on a host that we have not tested, each kind of op
// is computed on a small example, with the model's types and parameters, by its rule and by the host's CPU
// backend. The rule is used only if the two agree.

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/digest.h"
#include "base/settings.h"
#include "host/host.h"
#include "host/lone_op.h"
#include "lower/shapes.h"
#include "runtime/device.h"
#include "runtime/verdicts.h"

namespace ggml_openvino::runtime {

/// Any thread may call.
class Prover {
public:
    Prover(const host::Host& host, const Settings& settings) : host_(host), settings_(settings) {}

    /// Why the node's rule must not be used in this host. Nothing if the host is tested or no rule takes the
    /// node.
    [[nodiscard]] std::optional<std::string> objection(const host::Tensor& node);

    /// The same for a node that a rule takes, whether the host is tested or not.
    [[nodiscard]] std::optional<std::string> prove(const host::Tensor& node);

private:
    /// How far the two results are apart. Throws if either side gives none.
    double disagreement(const host::LoneOp& op, const graph::Signature& signature,
                        const lower::Example& example);
    void compute_by_rule(const host::LoneOp& op);

    const host::Host& host_;
    const Settings& settings_;
    std::mutex mutex_;
    std::optional<Verdicts> verdicts_;
    std::map<Digest, std::string>
        failures_;  ///< Proofs that could not be made. The next process tries again.
    std::unique_ptr<Device> cpu_;
};

}  // namespace ggml_openvino::runtime

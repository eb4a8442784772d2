#pragma once

// The manual's rule for accuracy, as `check` applies it.

#include <cmath>
#include <optional>

#include "cli/model_outputs.h"

namespace ggml_openvino::cli {

/// The mean KL divergence of each backend from the same weights in F32.
struct Arbitration {
    double plugin;
    double ggml;
};

struct Accuracy {
    Distance distance;                    ///< From ggml's CPU backend.
    double limit;                         ///< Infinite if the user has had the weights requantized.
    std::optional<Arbitration> from_f32;  ///< Sought only if the distance is over the limit.

    [[nodiscard]] bool is_within_limit() const {
        return std::isfinite(distance.mean_kl) && distance.mean_kl <= limit;
    }

    /// Over the limit, it may be ggml that is off.
    [[nodiscard]] bool is_acceptable() const;
};

/// Runs the job on ggml's CPU backend, and if need be on a copy of the model in F32.
Accuracy judge(const Job& job, const ModelOutputs& actual);

}  // namespace ggml_openvino::cli

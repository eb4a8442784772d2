#pragma once

// A graph of one op, made of the host's own tensors, that its CPU backend and the plug-in can both compute.

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "host/host.h"

namespace ggml_openvino::host {

class LoneOp {
public:
    /// What differs from the node that the op is modelled on.
    struct Form {
        Params params;  ///< As `Host::params` gives them.
        std::array<Extents, max_sources> sources;
        Extents result;
        std::optional<std::size_t> overwritten;  ///< The source whose memory the result shares.
    };

    /// It has the op and the types of `model`, and zeros for elements.
    LoneOp(const Host& host, const GgmlTensor& model, const Form& form);

    [[nodiscard]] const GgmlGraph& graph() const { return *graph_; }
    [[nodiscard]] const GgmlTensor& node() const { return *node_; }

    /// The result's bytes as the host's CPU backend computes them, which leaves the tensors as they are.
    /// Nothing if that backend is missing, declines the op or aborts.
    [[nodiscard]] std::optional<std::vector<std::byte>> compute_on_cpu() const;

private:
    GgmlTensor* add_tensor(int type, const Extents& sizes);

    const Host& host_;
    std::unique_ptr<GgmlContext, void (*)(GgmlContext*)> context_;
    std::vector<std::vector<std::byte>> memory_;
    GgmlTensor* node_ = nullptr;
    GgmlGraph* graph_ = nullptr;
};

}  // namespace ggml_openvino::host

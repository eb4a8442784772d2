#pragma once

// The host's own CPU backend, for single ops: the examples of proofs, and ops that are passed on.

#include <memory>

#include "host/host.h"

namespace ggml_openvino::host {

class CpuBackend {
public:
    /// Throws if the host has not loaded one.
    explicit CpuBackend(const Host& host);

    /// On the memory that the node and its sources have, whoever owns it. Throws if the backend declines the
    /// op or fails.
    void compute(const GgmlTensor& node, int threads) const;

private:
    const GgmlLibrary& ggml_;
    GgmlDevice* device_;
    std::unique_ptr<GgmlBackend, void (*)(GgmlBackend*)> backend_;
};

}  // namespace ggml_openvino::host

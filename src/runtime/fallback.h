#pragma once

// Ops that the scheduler has sent us, and that ggml's CPU backend computes on our memory: refused ones that
// write to state, and those that a target leaves out of its programs.

#include <optional>

#include "host/cpu_backend.h"
#include "host/host.h"
#include "runtime/target.h"

namespace ggml_openvino::runtime {

class Fallback {
public:
    Fallback(const host::Host& host, Target& target) : host_(host), target_(target) {}

    /// Throws for an id that names nothing, on which ggml would abort.
    void compute(const host::GgmlTensor& node, int threads);

private:
    const host::Host& host_;
    Target& target_;
    std::optional<host::CpuBackend> backend_;
};

}  // namespace ggml_openvino::runtime

#pragma once

// What each kernel is given to run on: an instruction set and some threads.

#include <functional>

#include "kernels/simd/isa.h"

namespace ggml_openvino::kernels {

/// What a kernel runs on. The caller owns the threads.
struct Machine {
    /// Calls `work(0)` to `work(count - 1)` and waits for them. There are at most `threads`, and none may
    /// throw. The calling thread starts with `work(0)`. The others may run only after it, so it must not wait
    /// for them.
    using Fork = std::function<void(int count, const std::function<void(int)>& work)>;

    Isa isa = Isa::reference;
    int threads = 1;
    Fork fork{};
};

/// The calling thread alone, with the best instruction set.
inline Machine this_thread() {
    static const Isa best = best_isa();
    return {.isa = best};
}

}  // namespace ggml_openvino::kernels

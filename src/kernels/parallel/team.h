#pragma once

// One team of threads for a series of kernels. A token's kernels take microseconds, which is about as long as
// a thread pool takes to hand out work and to join. A team's members wait on a cache line instead.

#include <functional>

#include "kernels/parallel/machine.h"

namespace ggml_openvino::kernels {

/// Something short that a helper may do while it waits. It returns false if there was nothing, and must not
/// throw.
using IdleWork = std::function<bool(int member)>;

/// Forks once, and calls `body` on the calling thread with a machine whose forks go to those same threads. A
/// thread that is late, or never comes, is not waited for. An exception is rethrown.
void with_team(const Machine& machine, const std::function<void(const Machine&)>& body,
               const IdleWork& idle_work = {});

}  // namespace ggml_openvino::kernels

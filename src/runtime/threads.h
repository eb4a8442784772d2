#pragma once

// How many of OpenVINO's threads a run gets, and where they run. That is on the CPUs that the process had
// when it loaded the plug-in, whatever ggml and OpenMP then do to the thread that calls us.

#include "os/processors.h"

namespace ggml_openvino::runtime {

struct ThreadPlan {
    int threads = 0;  ///< With 0, OpenVINO chooses.
    bool hyper_threading = false;
};

/// `wanted` is the host's count, or 0.
ThreadPlan plan_threads(int wanted, const os::Processors& processors);

/// The same for this process. Says so once if its quota allows fewer.
ThreadPlan plan_threads(int wanted);

/// To hold while OpenVINO looks at the machine or starts threads.
[[nodiscard]] os::WidenedAffinity use_all_cpus();

/// For the host's thread, before a run. Says once which of the host's flags for its threads ours do not
/// follow.
void check_placement();

}  // namespace ggml_openvino::runtime

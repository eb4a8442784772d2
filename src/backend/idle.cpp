// The warning is given by an exit handler, straight to standard error, since the host's log may be off or
// gone.

#include "backend/idle.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "backend/engine.h"
#include "os/process.h"

namespace ggml_openvino::backend {
namespace {

std::atomic<bool> worked = false;
os::ProcessId loaded_in = 0;

void warn_if_idle() {
    // A forked child inherits this handler, and its parent speaks for both.
    if (worked || os::process_id() != loaded_in) {
        return;
    }
    const auto unusable =
        std::ranges::find(engines(), nullptr, [](const auto& slot) { return slot.engine.get(); });
    std::fprintf(
        stderr, "ggml-openvino: loaded, but ran nothing: %s\n",
        unusable != engines().end()
            ? unusable->failure.c_str()
            : "a model runs here only with -ngl above 0, or n_gpu_layers=-1 in llama-cpp-python, and with "
              "no -dev that leaves out OPENVINO0");
}

}  // namespace

void warn_at_exit_if_idle() {
    loaded_in = os::process_id();
    std::atexit(warn_if_idle);
}

void note_work() {
    worked = true;
}

}  // namespace ggml_openvino::backend

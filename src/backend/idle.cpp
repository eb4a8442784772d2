// The warning is given by an exit handler, straight to standard error, since the host's log may be off or
// gone.

#include "backend/idle.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "backend/engine.h"
#include "os/process.h"

namespace ggml_openvino::backend {
namespace {

std::atomic<bool> worked = false;
std::atomic<const std::string*> other_gpu = nullptr;
os::ProcessId loaded_in = 0;

std::string cause() {
    const auto unusable =
        std::ranges::find(engines(), nullptr, [](const auto& slot) { return slot.engine.get(); });
    if (unusable != engines().end()) {
        return unusable->failure;
    }
    if (const std::string* gpu = other_gpu) {
        return "its CPU device leaves the layers to " + *gpu +
               " unless it is asked for them, by -dev OPENVINO0 or GGML_OPENVINO_DEVICE=CPU, "
               "with -ngl above 0";
    }
    return "a model runs here only with -ngl above 0, or n_gpu_layers=-1 in llama-cpp-python, and with "
           "no -dev that leaves out OPENVINO0";
}

void warn_if_idle() {
    // A forked child inherits this handler, and its parent speaks for both.
    if (worked || os::process_id() != loaded_in) {
        return;
    }
    std::fprintf(stderr, "ggml-openvino: loaded, but ran nothing: %s\n", cause().c_str());
}

}  // namespace

void warn_at_exit_if_idle() {
    loaded_in = os::process_id();
    std::atexit(warn_if_idle);
}

void note_other_gpu(const char* name) {
    // Never destroyed, since it is read at exit.
    static const auto* const first = new std::string(name);
    other_gpu = first;
}

void note_work() {
    worked = true;
}

}  // namespace ggml_openvino::backend

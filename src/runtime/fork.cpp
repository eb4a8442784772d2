// A child inherits the id of the process that owns the threads, and sees that it is not its own.

#include "runtime/fork.h"

#include <atomic>

#include "base/error.h"
#include "os/process.h"

namespace ggml_openvino::runtime {
namespace {

std::atomic<os::ProcessId> owner = 0;

}  // namespace

void claim_threads() {
    check_threads();
    owner = os::process_id();
}

bool has_lost_threads() {
    return owner != 0 && owner != os::process_id();
}

void check_threads() {
    if (has_lost_threads()) {
        throw Error(
            "this process was forked after its parent had used the plug-in, and OpenVINO's threads do not "
            "survive a fork; load the model only after forking, or use the 'spawn' start method in Python");
    }
}

}  // namespace ggml_openvino::runtime

// The vtable of a ggml backend. Each graph that a host computes enters the plug-in at `compute` here.

#include "backend/stream.h"

#include <algorithm>

#include "backend/boundary.h"
#include "backend/counters_file.h"
#include "backend/greeting.h"
#include "backend/idle.h"
#include "runtime/diagnostics.h"
#include "runtime/fork.h"
#include "runtime/stream.h"

namespace ggml_openvino::backend {
namespace {

// Hosts tell kinds of backend apart by this. It is not the in-tree backend's.
host::GgmlBackend::Guid guid{0x6f, 0x1d, 0xc4, 0x92, 0x3b, 0x70, 0x4e, 0xa5,
                             0x8c, 0x27, 0xe9, 0x56, 0x0a, 0xb3, 0x41, 0xd8};

struct StreamState {
    const host::Host& host;
    host::GgmlBackend backend;
    runtime::Stream stream;
    const Settings& settings;
};

StreamState& context_of(host::GgmlBackend* backend) {
    return *static_cast<StreamState*>(backend->context);
}

void close_stream(host::GgmlBackend* backend) {
    if (runtime::has_lost_threads()) {
        return;  // Nothing can be freed here, and the counters are the parent's to report.
    }
    const Settings& settings = context_of(backend).settings;
    const host::Host& host = context_of(backend).host;
    delete &context_of(backend);
    attempt(&host, "report", [&] {
        if (settings.profiling) {
            runtime::log_profile();
        }
        write_counters_file(settings, /*at_the_end=*/true);
    });
}

host::Status compute(host::GgmlBackend* backend, host::GgmlGraph* split) {
    StreamState& context = context_of(backend);
    note_work();
    const host::Status status =
        attempt(&context.host, "compute a graph", [&] { context.stream.compute(*split); });
    if (context.settings.stats && !runtime::has_lost_threads()) {
        attempt(&context.host, "report",
                [&] { write_counters_file(context.settings, /*at_the_end=*/false); });
    }
    return status;
}

void preview(host::GgmlBackend* backend, host::GgmlGraph* split) {
    StreamState& context = context_of(backend);
    attempt(&context.host, "look at a graph", [&] { context.stream.preview(*split); });
}

constexpr host::GgmlBackend::Vtable vtable{
    .get_name = [](host::GgmlBackend* backend) { return backend->device->vtable.get_name(backend->device); },
    .free = close_stream,
    .graph_compute = compute,
    .graph_optimize = preview,
};

}  // namespace

host::GgmlBackend* open_stream(const host::Host& host, runtime::Refusals& refusals, host::GgmlDevice* device,
                               runtime::ProgramCache& programs, const Settings& settings) {
    auto* context = new StreamState{
        host, {&guid, vtable, device, nullptr}, {host, refusals, programs, settings}, settings};
    context->backend.context = context;
    greet_at_first_run(context->stream, programs.target().device(), settings);
    return &context->backend;
}

void set_threads(host::GgmlBackend* backend, int threads) {
    context_of(backend).stream.options().threads = std::max(threads, 0);
}

void set_abort_callback(host::GgmlBackend* backend, bool (*callback)(void*), void* data) {
    runtime::RunOptions& options = context_of(backend).stream.options();
    options.abort_callback = callback;
    options.abort_data = data;
}

}  // namespace ggml_openvino::backend

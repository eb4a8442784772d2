#pragma once

// What ggml calls a backend: the object through which one context sends its graphs to a device.

#include "base/settings.h"
#include "host/host.h"
#include "runtime/program_cache.h"
#include "runtime/refusals.h"

namespace ggml_openvino::backend {

/// What ggml calls a backend. ggml frees it.
host::GgmlBackend* open_stream(const host::Host& host, runtime::Refusals& refusals, host::GgmlDevice* device,
                               runtime::ProgramCache& programs, const Settings& settings);

/// Applies from the next graph on.
void set_threads(host::GgmlBackend* backend, int threads);
void set_abort_callback(host::GgmlBackend* backend, bool (*callback)(void*), void* data);

}  // namespace ggml_openvino::backend

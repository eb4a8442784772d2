#pragma once

#include "base/settings.h"
#include "host/host.h"
#include "runtime/catalog.h"
#include "runtime/prover.h"

namespace ggml_openvino::backend {

/// What ggml calls a backend. ggml frees it.
host::Backend* open_stream(const host::Host& host, runtime::Prover& prover, host::Device* device,
                           runtime::Catalog& catalog, const Settings& settings);

/// Applies from the next graph on.
void set_threads(host::Backend* backend, int threads);

}  // namespace ggml_openvino::backend

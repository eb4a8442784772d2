#pragma once

// What stands behind the devices. It knows no host, so all the hosts of a process share it: they see the same
// free memory, and run the same programs.

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "backend/targets.h"
#include "base/settings.h"
#include "runtime/program_cache.h"

namespace ggml_openvino::backend {

struct Engine {
    std::size_t index;
    const Settings& options = settings();
    std::unique_ptr<runtime::Target> target = open_target(options, index);
    runtime::ProgramCache programs{*target, options};
};

/// A device that the settings name.
struct EngineSlot {
    std::unique_ptr<Engine> engine;
    std::string failure;  ///< Why there is no engine.
};

/// Opens them at the first call. They last as long as the process.
///
/// If the settings are bad or name no device, this logs why and still lists one, on which no backend can be
/// opened. The host then stops with an error, where with no device it would carry on without us.
const std::vector<EngineSlot>& engines();

}  // namespace ggml_openvino::backend

// Opens an engine for each device in the settings, once for the whole process.

#include "backend/engine.h"

#include <exception>

#include "base/log.h"
#include "base/text.h"

namespace ggml_openvino::backend {
namespace {

EngineSlot open_engine(std::size_t index) try {
    return {std::make_unique<Engine>(index), {}};
} catch (const std::exception& error) {
    log::error("{}", one_line(error));
    return {nullptr, one_line(error)};
}

}  // namespace

const std::vector<EngineSlot>& engines() {
    // Never destroyed, since hosts free backends in their own static destructors.
    static const auto* const all = [] {
        auto* slots = new std::vector<EngineSlot>;
        slots->push_back(open_engine(0));
        while (slots->front().engine && slots->size() < settings().devices.size()) {
            slots->push_back(open_engine(slots->size()));
        }
        return slots;
    }();
    return *all;
}

}  // namespace ggml_openvino::backend

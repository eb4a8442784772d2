// The CPU backend's registry, which carries the host's API number. STAND_IN_API sets it.

#include <cstdlib>

#include "api3.h"

extern "C" stand_in::Registry* ggml_backend_cpu_reg() {
    const char* given = std::getenv("STAND_IN_API");
    static stand_in::Registry registry{given != nullptr ? *given - '0' : 3, {}, nullptr};
    return &registry;
}

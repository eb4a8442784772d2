// Stands before the real ggml, and makes it another: STAND_IN_VERSION and STAND_IN_API set its numbers, and
// STAND_IN_CHANGE names a layout that it has changed.

#include <dlfcn.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

bool changed(std::string_view layout) {
    const char* given = std::getenv("STAND_IN_CHANGE");
    return given != nullptr && given == layout;
}

/// Calls a slot of the vtable that an object starts with.
template <typename Result, typename Object, typename... Arguments>
Result call_slot(int slot, Object* object, Arguments... arguments) {
    return reinterpret_cast<Result (**)(Object*, Arguments...)>(object)[slot](object, arguments...);
}

/// A registry starts with it.
int& api_of(ggml_backend_reg_t registry) {
    return *reinterpret_cast<int*>(registry);
}

}  // namespace

const char* ggml_version() {
    const char* given = std::getenv("STAND_IN_VERSION");
    return given == nullptr ? "7.0.0" : *given != '\0' ? given : nullptr;
}

ggml_backend_reg_t ggml_backend_cpu_reg() {
    ggml_backend_reg_t registry = REAL(ggml_backend_cpu_reg)();
    if (const char* given = std::getenv("STAND_IN_API")) {
        api_of(registry) = *given - '0';
    }
    return registry;
}

/// The plug-in serves the ggml that calls it, so that must be this library.
ggml_backend_reg_t ggml_backend_load(const char* path) {
    auto* registry =
        reinterpret_cast<ggml_backend_reg_t (*)()>(dlsym(dlopen(path, RTLD_NOW), "ggml_backend_init"))();
    return registry != nullptr && api_of(registry) == api_of(ggml_backend_cpu_reg()) ? registry : nullptr;
}

/// Five slots before it are gone.
void ggml_backend_buffer_clear(ggml_backend_buffer_t buffer, uint8_t value) {
    changed("buffer") ? call_slot<void>(4, buffer, value) : REAL(ggml_backend_buffer_clear)(buffer, value);
}

/// A slot has come before it.
size_t ggml_backend_buft_get_alignment(ggml_backend_buffer_type_t buft) {
    return changed("buffer type") ? call_slot<size_t>(3, buft) : REAL(ggml_backend_buft_get_alignment)(buft);
}

/// Its slot takes one more argument, ahead of the op.
bool ggml_backend_dev_supports_op(ggml_backend_dev_t device, const ggml_tensor* op) {
    return changed("device") ? call_slot<bool>(9, device, nullptr, op)
                             : REAL(ggml_backend_dev_supports_op)(device, op);
}

/// The vtable before this field has grown.
ggml_backend_dev_t ggml_backend_get_device(ggml_backend_t backend) {
    return changed("backend") ? reinterpret_cast<ggml_backend_dev_t*>(backend)[18]
                              : REAL(ggml_backend_get_device)(backend);
}

/// The sources start one word later.
ggml_tensor* ggml_add(ggml_context* ctx, ggml_tensor* a, ggml_tensor* b) {
    ggml_tensor* sum = REAL(ggml_add)(ctx, a, b);
    if (changed("tensor")) {
        std::rotate(sum->src, sum->src + 2, sum->src + 3);
    }
    return sum;
}

/// It aborts, as ggml does at whatever it does not expect.
void ggml_backend_sched_reset(ggml_backend_sched_t sched) {
    GGML_ASSERT(!changed("graph"));
    REAL(ggml_backend_sched_reset)(sched);
}

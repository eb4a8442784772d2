// The vtable of a device: its name and memory, its buffer type, and which ops it takes.

#include "backend/device.h"

#include <optional>
#include <string>

#include "backend/boundary.h"
#include "backend/buffer.h"
#include "backend/device_type.h"
#include "backend/engine.h"
#include "backend/stream.h"
#include "base/error.h"
#include "runtime/refusals.h"

namespace ggml_openvino::backend {
namespace {

struct DeviceState {
    const host::Host& host;
    std::string name;
    Engine* engine;
    std::string failure;  ///< Why there is no engine.
    host::GgmlDevice device{};
    runtime::Target* target = engine != nullptr ? engine->target.get() : nullptr;
    Allocator allocator = make_allocator(host, &device, name.c_str(), target);
    Allocator borrower = make_borrower(host, &device, name.c_str(), target);
    std::optional<runtime::Refusals> refusals{};
};

DeviceState& context_of(host::GgmlDevice* device) {
    return *static_cast<DeviceState*>(device->context);
}

const char* get_name(host::GgmlDevice* device) {
    return context_of(device).name.c_str();
}

const char* describe(host::GgmlDevice* device) {
    const DeviceState& context = context_of(device);
    return context.engine != nullptr ? context.engine->target->device().description().c_str() : "unusable";
}

void get_memory(host::GgmlDevice* device, std::size_t* free, std::size_t* total) {
    *free = 0;
    *total = 0;
    if (const DeviceState& context = context_of(device); context.engine != nullptr) {
        attempt(&context.host, "measure memory", [&] {
            const runtime::Device::Memory memory = context.engine->target->memory();
            *free = memory.free;
            *total = memory.total;
        });
    }
}

host::DeviceType get_type(host::GgmlDevice* device) {
    return device_type(context_of(device).host, context_of(device).engine);
}

/// By this, llama.cpp knows a GPU that another backend offers too.
const char* pci_id(host::GgmlDevice* device) {
    const runtime::Target* target = context_of(device).target;
    return target != nullptr && !target->device().gpu().pci_id.empty() ? target->device().gpu().pci_id.c_str()
                                                                       : nullptr;
}

void get_properties(host::GgmlDevice* device, host::DeviceProperties* properties) {
    properties->name = get_name(device);
    properties->description = describe(device);
    get_memory(device, &properties->memory_free, &properties->memory_total);
    properties->type = get_type(device);
    properties->device_id = pci_id(device);
    properties->caps = {.buffer_from_host_ptr = true, .mmap_support = true};
}

host::GgmlBackend* open_backend(host::GgmlDevice* device, const char* /*params*/) {
    host::GgmlBackend* backend = nullptr;
    DeviceState& context = context_of(device);
    attempt(&context.host, "start", [&] {
        if (!context.refusals) {
            throw Error("{}", context.failure);
        }
        backend = open_stream(context.host, *context.refusals, device, context.engine->programs,
                              context.engine->options);
    });
    return backend;
}

bool supports_op(host::GgmlDevice* device, const host::GgmlTensor* node) {
    bool supported = false;
    if (DeviceState& context = context_of(device); context.refusals) {
        attempt(&context.host, "examine an op", [&] { supported = context.refusals->supports(*node); });
    }
    return supported;
}

constexpr host::GgmlDevice::Vtable vtable{
    .get_name = get_name,
    .get_description = describe,
    .get_memory = get_memory,
    .get_type = get_type,
    .get_props = get_properties,
    .init_backend = open_backend,
    .get_buffer_type = [](host::GgmlDevice* device) { return &context_of(device).allocator.type; },
    .buffer_from_host_ptr =
        [](host::GgmlDevice* device, void* data, std::size_t size, std::size_t largest) {
            return borrow_buffer(context_of(device).borrower, data, size, largest);
        },
    .supports_op = supports_op,
    // Claiming the CPU's buffers too would take over the layers that the user kept off this device.
    .supports_buft =
        [](host::GgmlDevice* device, host::GgmlBufferType* type) {
            return type == &context_of(device).allocator.type || type == &context_of(device).borrower.type;
        },
};

}  // namespace

std::vector<host::GgmlDevice*> open_devices(const host::Host& host, host::GgmlRegistry* registry) {
    std::vector<host::GgmlDevice*> devices;
    runtime::Prover* prover = nullptr;
    for (const EngineSlot& slot : engines()) {
        auto* context =
            new DeviceState{host, fmt::format("OPENVINO{}", devices.size()), slot.engine.get(), slot.failure};
        context->device = {vtable, registry, context};
        if (slot.engine) {
            if (prover == nullptr) {
                prover = new runtime::Prover(host, slot.engine->options, open_proving_target);
            }
            context->refusals.emplace(host, *prover, *slot.engine->target,
                                      slot.engine->options.log_unsupported_ops);
        }
        devices.push_back(&context->device);
    }
    return devices;
}

}  // namespace ggml_openvino::backend

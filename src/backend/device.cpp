#include "backend/device.h"

#include <optional>
#include <string>

#include "backend/boundary.h"
#include "backend/buffer.h"
#include "backend/engine.h"
#include "backend/stream.h"
#include "base/error.h"
#include "runtime/refusals.h"

namespace ggml_openvino::backend {
namespace {

struct Context {
    const host::Host& host;
    std::string name;
    Engine* engine;
    std::string failure;  ///< Why there is no engine.
    host::Device device{};
    Allocator allocator =
        make_allocator(host, &device, name.c_str(), engine != nullptr ? &engine->device : nullptr);
    runtime::Prover* prover = nullptr;
    std::optional<runtime::Refusals> refusals{};
};

Context& context_of(host::Device* device) {
    return *static_cast<Context*>(device->context);
}

const char* get_name(host::Device* device) {
    return context_of(device).name.c_str();
}

const char* describe(host::Device* device) {
    const Context& context = context_of(device);
    return context.engine != nullptr ? context.engine->device.description().c_str() : "unusable";
}

void get_memory(host::Device* device, std::size_t* free, std::size_t* total) {
    *free = 0;
    *total = 0;
    if (const Context& context = context_of(device); context.engine != nullptr) {
        attempt(&context.host, "measure memory", [&] {
            const runtime::Device::Memory memory = context.engine->device.memory();
            *free = memory.free;
            *total = memory.total;
        });
    }
}

/// Whatever it runs on, since llama.cpp offloads layers to no other type.
host::DeviceType get_type(host::Device* /*device*/) {
    return host::DeviceType::gpu;
}

void get_properties(host::Device* device, host::DeviceProperties* properties) {
    properties->name = get_name(device);
    properties->description = describe(device);
    get_memory(device, &properties->memory_free, &properties->memory_total);
    properties->type = get_type(device);
    properties->device_id = nullptr;
    properties->caps = {.buffer_from_host_ptr = true, .mmap_support = true};
}

host::Backend* open_backend(host::Device* device, const char* /*params*/) {
    host::Backend* backend = nullptr;
    const Context& context = context_of(device);
    attempt(&context.host, "start", [&] {
        if (context.engine == nullptr) {
            throw Error("{}", context.failure);
        }
        backend = open_stream(context.host, *context.prover, device, context.engine->catalog,
                              context.engine->options);
    });
    return backend;
}

/// ggml's CPU backend is going to write there.
void expose(runtime::Ledger& ledger, const host::Tensor& root) {
    if (root.data != nullptr) {
        ledger.expose(
            {static_cast<const std::byte*>(root.data), root.nb[3] * static_cast<std::size_t>(root.ne[3])});
    }
}

bool supports_op(host::Device* device, const host::Tensor* node) {
    bool supported = false;
    if (Context& context = context_of(device); context.refusals) {
        attempt(&context.host, "examine an op", [&] {
            supported = context.refusals->supports(*node);
            if (!supported) {
                expose(context.engine->device.ledger(), node->view_src != nullptr ? *node->view_src : *node);
            }
        });
    }
    return supported;
}

constexpr host::Device::Vtable vtable{
    .get_name = get_name,
    .get_description = describe,
    .get_memory = get_memory,
    .get_type = get_type,
    .get_props = get_properties,
    .init_backend = open_backend,
    .get_buffer_type = [](host::Device* device) { return &context_of(device).allocator.type; },
    .buffer_from_host_ptr =
        [](host::Device* device, void* data, std::size_t size, std::size_t largest) {
            return borrow_buffer(context_of(device).allocator, data, size, largest);
        },
    .supports_op = supports_op,
    // Claiming the CPU's buffers too would take over the layers that the user kept off this device.
    .supports_buft = [](host::Device* device,
                        host::BufferType* type) { return type == &context_of(device).allocator.type; },
};

}  // namespace

std::vector<host::Device*> open_devices(const host::Host& host, host::Registry* registry) {
    std::vector<host::Device*> devices;
    runtime::Prover* prover = nullptr;
    for (const EngineSlot& slot : engines()) {
        auto* context =
            new Context{host, fmt::format("OPENVINO{}", devices.size()), slot.engine.get(), slot.failure};
        context->device = {vtable, registry, context};
        if (slot.engine) {
            if (prover == nullptr) {
                prover = new runtime::Prover(host, slot.engine->options);
            }
            context->prover = prover;
            context->refusals.emplace(host, *prover, slot.engine->device.target(),
                                      slot.engine->options.log_unsupported_ops);
        }
        devices.push_back(&context->device);
    }
    return devices;
}

}  // namespace ggml_openvino::backend

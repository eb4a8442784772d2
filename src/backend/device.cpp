#include "backend/device.h"

#include <memory>
#include <string>

#include "backend/boundary.h"
#include "backend/buffer.h"
#include "backend/engine.h"
#include "backend/stream.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "host/host.h"

namespace ggml_openvino::backend {
namespace {

struct Context {
    std::string name;
    host::Device device{};
    host::BufferType buffer_type = make_buffer_type(&device);
    std::unique_ptr<Engine> engine;
    std::string failure;  ///< Why there is no engine.
};

Context& context_of(host::Device* device) {
    return *static_cast<Context*>(device->context);
}

const char* get_name(host::Device* device) {
    return context_of(device).name.c_str();
}

const char* describe(host::Device* device) {
    const Context& context = context_of(device);
    return context.engine ? context.engine->device.description().c_str() : "unusable";
}

void get_memory(host::Device* device, std::size_t* free, std::size_t* total) {
    *free = 0;
    *total = 0;
    if (const auto& engine = context_of(device).engine) {
        attempt("measure memory", [&] {
            const runtime::Device::Memory memory = engine->device.memory();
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
    attempt("start", [&] {
        const Context& context = context_of(device);
        if (!context.engine) {
            throw Error("{}", context.failure);
        }
        backend = open_stream(device, context.engine->catalog, context.engine->options);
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
    if (const auto& engine = context_of(device).engine) {
        attempt("examine an op", [&] {
            supported = engine->refusals.supports(*node);
            if (!supported) {
                expose(engine->device.ledger(), node->view_src != nullptr ? *node->view_src : *node);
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
    .get_buffer_type = [](host::Device* device) { return &context_of(device).buffer_type; },
    .buffer_from_host_ptr =
        [](host::Device* device, void* data, std::size_t size, std::size_t largest) {
            return borrow_buffer(&context_of(device).buffer_type, data, size, largest);
        },
    .supports_op = supports_op,
    // Claiming the CPU's buffers too would take over the layers that the user kept off this device.
    .supports_buft = [](host::Device* device,
                        host::BufferType* type) { return host::device_of(type) == device; },
};

host::Device* open_device(host::Registry* registry, std::size_t index) {
    auto* context = new Context;
    context->name = fmt::format("OPENVINO{}", index);
    context->device = {vtable, registry, context};
    try {
        context->engine = std::make_unique<Engine>(index);
    } catch (const std::exception& error) {
        context->failure = one_line(error);
        log::error("{}", context->failure);
    }
    return &context->device;
}

}  // namespace

Engine* engine_of(host::Device* device) {
    return context_of(device).engine.get();
}

std::vector<host::Device*> open_devices(host::Registry* registry) {
    std::vector<host::Device*> devices{open_device(registry, 0)};
    if (const auto& engine = context_of(devices.front()).engine) {
        while (devices.size() < engine->options.devices.size()) {
            devices.push_back(open_device(registry, devices.size()));
        }
    }
    return devices;
}

}  // namespace ggml_openvino::backend

#pragma once

// ggml's binary interface for backends, versions 2 and 3. Packages of llama.cpp leave out the header that
// declares it, so the layouts stand here, and layout_check.h holds each host to them. Op and type numbers
// differ between hosts: see host.h.

#include <array>
#include <cstddef>
#include <cstdint>

namespace ggml_openvino::host {

inline constexpr std::size_t max_sources = 10;
inline constexpr std::size_t max_params = 16;

enum class Status : int { alloc_failed = -2, failed = -1, success = 0 };
enum class LogLevel : int { debug = 1, info = 2, warning = 3, error = 4 };
enum class Usage : int { any = 0, weights = 1, compute = 2 };
enum class DeviceType : int { cpu = 0, gpu = 1 };

struct Backend;
struct Buffer;
struct BufferType;
struct Context;
struct Device;
struct Registry;
struct Scheduler;

/// A slot of a vtable that this backend leaves empty.
using Unused = void (*)();

using Params = std::array<std::int32_t, max_params>;
using Sizes = std::array<std::int64_t, 4>;

/// The arguments of `ggml_init`.
struct ContextOptions {
    std::size_t bytes = 0;
    void* memory = nullptr;
    bool no_alloc = false;
};

/// The start of a tensor. A build of ggml chooses the length of the name, so only the host makes tensors.
struct Tensor {
    static constexpr std::int32_t output_flag = 2;
    static constexpr std::int32_t compute_flag = 16;

    int type;
    Buffer* buffer;
    Sizes ne;
    std::array<std::size_t, 4> nb;
    int op;
    Params op_params;
    std::int32_t flags;
    std::array<Tensor*, max_sources> src;
    Tensor* view_src;
    std::size_t view_offs;
    void* data;
    std::array<char, 64> name;
};

/// Open addressing with linear probing, starting at (address / 16) % size.
struct TensorSet {
    std::size_t size;
    std::uint32_t* used;  ///< A bit for each slot.
    Tensor** keys;
};

struct Graph {
    int size;
    int n_nodes;
    int n_leafs;
    Tensor** nodes;
    Tensor** grads;
    Tensor** grad_accs;
    Tensor** leafs;
    std::int32_t* use_counts;  ///< By slot of `visited`. A split shares those of the whole graph.
    TensorSet visited;
    int order;
    std::uint64_t uid;  ///< Equal and not 0 means the same graph.
};

/// API 3 put two slots into the middle of this vtable, so only `Host::lay_out` makes one.
struct BufferType {
    struct Vtable {
        const char* (*get_name)(BufferType*) = nullptr;
        Buffer* (*alloc_buffer)(BufferType*, std::size_t size) = nullptr;
        std::size_t (*get_alignment)(BufferType*) = nullptr;
        std::size_t (*get_max_size)(BufferType*) = nullptr;
        Unused get_alloc_size = nullptr;
        bool (*is_host)(BufferType*) = nullptr;
    };

    struct Vtable3 {
        decltype(Vtable::get_name) get_name = nullptr;
        decltype(Vtable::alloc_buffer) alloc_buffer = nullptr;
        Unused alloc_buffer_n = nullptr;
        decltype(Vtable::get_alignment) get_alignment = nullptr;
        decltype(Vtable::get_max_size) get_max_size = nullptr;
        Unused get_alloc_size = nullptr;
        Unused get_alloc_size_n = nullptr;
        decltype(Vtable::is_host) is_host = nullptr;
    };

    template <typename Table>
    struct Layout {
        Table vtable;
        Device* device;
        void* context;
    };

    union {
        Layout<Vtable> api2;
        Layout<Vtable3> api3;
    };
};

/// The host makes buffers, and puts its fields after its copy of the vtable. That grew by three slots under
/// API 3, so we read those fields only through the host's accessors.
struct Buffer {
    static constexpr std::size_t max_slots = 32;

    struct Vtable {
        void (*free_buffer)(Buffer*) = nullptr;
        void* (*get_base)(Buffer*) = nullptr;
        Unused init_tensor = nullptr;
        void (*memset_tensor)(Buffer*, Tensor*, std::uint8_t value, std::size_t at,
                              std::size_t size) = nullptr;
        void (*set_tensor)(Buffer*, Tensor*, const void* data, std::size_t at, std::size_t size) = nullptr;
        void (*get_tensor)(Buffer*, const Tensor*, void* data, std::size_t at, std::size_t size) = nullptr;
        Unused set_tensor_2d = nullptr;
        Unused get_tensor_2d = nullptr;
        Unused cpy_tensor = nullptr;
        void (*clear)(Buffer*, std::uint8_t value) = nullptr;
    } vtable;

    /// The vtable is passed by value, on the stack, and each host takes as many slots as it has.
    struct PaddedVtable {
        Vtable vtable;
        std::array<Unused, max_slots - sizeof(Vtable) / sizeof(Unused)> later_slots{};
    };
};

struct Backend {
    using Guid = std::array<std::uint8_t, 16>;

    Guid* guid;
    struct Vtable {
        const char* (*get_name)(Backend*) = nullptr;
        void (*free)(Backend*) = nullptr;
        std::array<Unused, 6> asynchronous_transfers{};
        std::array<Unused, 4> graph_plans{};
        Status (*graph_compute)(Backend*, Graph*) = nullptr;
        std::array<Unused, 2> events{};
        /// Later hosts pass a third argument, which the calling convention lets us ignore.
        void (*graph_optimize)(Backend*, Graph*) = nullptr;
    } vtable;
    Device* device;
    void* context;
};

struct DeviceProperties {
    const char* name;
    const char* description;
    std::size_t memory_free;
    std::size_t memory_total;
    DeviceType type;
    const char* device_id;
    struct Capabilities {
        bool async = false;
        bool host_buffer = false;
        bool buffer_from_host_ptr = false;
        bool events = false;
        bool mmap_support = false;  ///< Padding in hosts before ggml 0.20.
    } caps;
};

struct Device {
    struct Vtable {
        const char* (*get_name)(Device*) = nullptr;
        const char* (*get_description)(Device*) = nullptr;
        void (*get_memory)(Device*, std::size_t* free, std::size_t* total) = nullptr;
        DeviceType (*get_type)(Device*) = nullptr;
        void (*get_props)(Device*, DeviceProperties*) = nullptr;
        Backend* (*init_backend)(Device*, const char* params) = nullptr;
        BufferType* (*get_buffer_type)(Device*) = nullptr;
        Unused get_host_buffer_type = nullptr;
        Buffer* (*buffer_from_host_ptr)(Device*, void* data, std::size_t size, std::size_t largest) = nullptr;
        bool (*supports_op)(Device*, const Tensor*) = nullptr;
        bool (*supports_buft)(Device*, BufferType*) = nullptr;
        Unused offload_op = nullptr;
        std::array<Unused, 3> events{};
    } vtable;
    Registry* registry;
    void* context;
};

struct Registry {
    int api_version;
    struct Vtable {
        const char* (*get_name)(Registry*) = nullptr;
        std::size_t (*get_device_count)(Registry*) = nullptr;
        Device* (*get_device)(Registry*, std::size_t index) = nullptr;
        void* (*get_proc_address)(Registry*, const char* name) = nullptr;
    } vtable;
    void* context;
};

using Dequantizer = void (*)(const void* blocks, float* to, std::int64_t count);

/// The start of ggml's `ggml_type_traits`.
struct TypeTraits {
    const char* name;
    std::int64_t block_elements;
    std::int64_t interleave;
    std::size_t block_bytes;
    bool quantized;
    Dequantizer to_float;
};

}  // namespace ggml_openvino::host

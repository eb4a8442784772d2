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

enum class Status : int { alloc_failed = -2, failed = -1, success = 0, aborted = 1 };
enum class LogLevel : int { debug = 1, info = 2, warning = 3, error = 4 };
enum class Usage : int { any = 0, weights = 1, compute = 2 };
enum class DeviceType : int { cpu = 0, gpu = 1, integrated_gpu = 2 };

struct GgmlBackend;
struct GgmlBuffer;
struct GgmlBufferType;
struct GgmlContext;
struct GgmlDevice;
struct GgmlRegistry;
struct GgmlScheduler;

/// A slot of a vtable that this backend leaves empty.
using Unused = void (*)();

using Params = std::array<std::int32_t, max_params>;
using Extents = std::array<std::int64_t, 4>;

/// The arguments of `ggml_init`.
struct ContextOptions {
    std::size_t bytes = 0;
    void* memory = nullptr;
    bool no_alloc = false;
};

/// The start of a tensor. A build of ggml chooses the length of the name, so only the host makes tensors.
struct GgmlTensor {
    static constexpr std::int32_t output_flag = 2;
    static constexpr std::int32_t compute_flag = 16;

    int type;
    GgmlBuffer* buffer;
    Extents ne;
    std::array<std::size_t, 4> nb;
    int op;
    Params op_params;
    std::int32_t flags;
    std::array<GgmlTensor*, max_sources> src;
    GgmlTensor* view_src;
    std::size_t view_offs;
    void* data;
    std::array<char, 64> name;
};

/// Open addressing with linear probing, starting at (address / 16) % size.
struct TensorSet {
    std::size_t size;
    std::uint32_t* used;  ///< A bit for each slot.
    GgmlTensor** keys;
};

struct GgmlGraph {
    int size;
    int n_nodes;
    int n_leafs;
    GgmlTensor** nodes;
    GgmlTensor** grads;
    GgmlTensor** grad_accs;
    GgmlTensor** leafs;
    std::int32_t* use_counts;  ///< By slot of `visited`. A split shares those of the whole graph.
    TensorSet visited;
    int order;
    std::uint64_t uid;  ///< Equal and not 0 means the same graph.
};

/// API 3 put two slots into the middle of this vtable, so only `Host::lay_out` makes one.
struct GgmlBufferType {
    struct Vtable {
        const char* (*get_name)(GgmlBufferType*) = nullptr;
        GgmlBuffer* (*alloc_buffer)(GgmlBufferType*, std::size_t size) = nullptr;
        std::size_t (*get_alignment)(GgmlBufferType*) = nullptr;
        std::size_t (*get_max_size)(GgmlBufferType*) = nullptr;
        std::size_t (*get_alloc_size)(GgmlBufferType*, const GgmlTensor*) = nullptr;
        bool (*is_host)(GgmlBufferType*) = nullptr;
    };

    struct Vtable3 {
        decltype(Vtable::get_name) get_name = nullptr;
        decltype(Vtable::alloc_buffer) alloc_buffer = nullptr;
        Unused alloc_buffer_n = nullptr;
        decltype(Vtable::get_alignment) get_alignment = nullptr;
        decltype(Vtable::get_max_size) get_max_size = nullptr;
        decltype(Vtable::get_alloc_size) get_alloc_size = nullptr;
        Unused get_alloc_size_n = nullptr;
        decltype(Vtable::is_host) is_host = nullptr;
    };

    template <typename Table>
    struct Layout {
        Table vtable;
        GgmlDevice* device;
        void* context;
    };

    union {
        Layout<Vtable> api2;
        Layout<Vtable3> api3;
    };
};

/// The host makes buffers, and puts its fields after its copy of the vtable. That grew by three slots under
/// API 3, so we read those fields only through the host's accessors.
struct GgmlBuffer {
    static constexpr std::size_t max_slots = 32;

    struct Vtable {
        void (*free_buffer)(GgmlBuffer*) = nullptr;
        void* (*get_base)(GgmlBuffer*) = nullptr;
        Status (*init_tensor)(GgmlBuffer*, GgmlTensor*) = nullptr;
        void (*memset_tensor)(GgmlBuffer*, GgmlTensor*, std::uint8_t value, std::size_t at,
                              std::size_t size) = nullptr;
        void (*set_tensor)(GgmlBuffer*, GgmlTensor*, const void* data, std::size_t at,
                           std::size_t size) = nullptr;
        void (*get_tensor)(GgmlBuffer*, const GgmlTensor*, void* data, std::size_t at,
                           std::size_t size) = nullptr;
        Unused set_tensor_2d = nullptr;
        Unused get_tensor_2d = nullptr;
        Unused cpy_tensor = nullptr;
        void (*clear)(GgmlBuffer*, std::uint8_t value) = nullptr;
    } vtable;

    /// The vtable is passed by value, on the stack, and each host takes as many slots as it has.
    struct PaddedVtable {
        Vtable vtable;
        std::array<Unused, max_slots - sizeof(Vtable) / sizeof(Unused)> later_slots{};
    };
};

struct GgmlBackend {
    using Guid = std::array<std::uint8_t, 16>;

    Guid* guid;
    struct Vtable {
        const char* (*get_name)(GgmlBackend*) = nullptr;
        void (*free)(GgmlBackend*) = nullptr;
        std::array<Unused, 6> asynchronous_transfers{};
        std::array<Unused, 4> graph_plans{};
        Status (*graph_compute)(GgmlBackend*, GgmlGraph*) = nullptr;
        std::array<Unused, 2> events{};
        /// Later hosts pass a third argument, which the calling convention lets us ignore.
        void (*graph_optimize)(GgmlBackend*, GgmlGraph*) = nullptr;
    } vtable;
    GgmlDevice* device;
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

struct GgmlDevice {
    struct Vtable {
        const char* (*get_name)(GgmlDevice*) = nullptr;
        const char* (*get_description)(GgmlDevice*) = nullptr;
        void (*get_memory)(GgmlDevice*, std::size_t* free, std::size_t* total) = nullptr;
        DeviceType (*get_type)(GgmlDevice*) = nullptr;
        void (*get_props)(GgmlDevice*, DeviceProperties*) = nullptr;
        GgmlBackend* (*init_backend)(GgmlDevice*, const char* params) = nullptr;
        GgmlBufferType* (*get_buffer_type)(GgmlDevice*) = nullptr;
        Unused get_host_buffer_type = nullptr;
        GgmlBuffer* (*buffer_from_host_ptr)(GgmlDevice*, void* data, std::size_t size,
                                            std::size_t largest) = nullptr;
        bool (*supports_op)(GgmlDevice*, const GgmlTensor*) = nullptr;
        bool (*supports_buft)(GgmlDevice*, GgmlBufferType*) = nullptr;
        Unused offload_op = nullptr;
        std::array<Unused, 3> events{};
    } vtable;
    GgmlRegistry* registry;
    void* context;
};

struct GgmlRegistry {
    int api_version;
    struct Vtable {
        const char* (*get_name)(GgmlRegistry*) = nullptr;
        std::size_t (*get_device_count)(GgmlRegistry*) = nullptr;
        GgmlDevice* (*get_device)(GgmlRegistry*, std::size_t index) = nullptr;
        void* (*get_proc_address)(GgmlRegistry*, const char* name) = nullptr;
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

#pragma once

// A host is one copy of ggml that has loaded the plug-in. A process may hold several, each with its own
// layouts and its own numbers for ops and types. All that differs between them is evened out here.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/digest.h"
#include "host/abi.h"
#include "host/ggml_library.h"

namespace ggml_openvino::host {

class Host {
public:
    /// Throws unless the library is a ggml that we can work with.
    explicit Host(const GgmlLibrary& ggml);

    [[nodiscard]] const GgmlLibrary& library() const { return library_; }
    [[nodiscard]] std::string_view version() const { return version_; }
    [[nodiscard]] int api_version() const { return api_version_; }

    /// Whether this project's tests run on it. On any other host, ops have to be proved.
    [[nodiscard]] bool is_tested() const { return tested_; }

    /// Its version and API number, for people.
    [[nodiscard]] std::string description() const;

    /// A hash of its code, and of its CPU backend's.
    [[nodiscard]] Digest digest() const;

    /// Null while the host has not loaded its CPU backend.
    [[nodiscard]] GgmlDevice* cpu_device() const;

    void log(LogLevel level, const std::string& line) const { log_(level, "%s", line.c_str()); }

    // Ops

    [[nodiscard]] std::string_view op_name(const GgmlTensor& node) const { return op_name_(node.op); }

    /// As `op_name`, but a UNARY or GLU op goes by its function, such as SILU.
    [[nodiscard]] std::string_view function_name(const GgmlTensor& node) const { return op_desc_(&node); }

    /// The node's parameters as the newest ggml would have them, without the host's number for a function.
    ///
    /// One older form has no such spelling. There, GATED_DELTA_NET takes a state with a row for each
    /// snapshot, and gives the oldest snapshot first. Parameter 0 is then minus the number of snapshots.
    [[nodiscard]] Params params(const GgmlTensor& node) const;

    [[nodiscard]] bool is_leaf(const GgmlTensor& tensor) const { return op_name(tensor) == "NONE"; }

    /// Whether the tensor is a leaf or a view, which name memory and compute nothing.
    [[nodiscard]] bool computes_nothing(const GgmlTensor& tensor) const;

    // Types

    [[nodiscard]] std::string_view type_name(int type) const { return type_name_(type); }
    [[nodiscard]] std::int64_t block_elements(int type) const { return block_elements_(type); }
    [[nodiscard]] std::size_t block_bytes(int type) const { return block_bytes_(type); }
    [[nodiscard]] std::size_t size_of(const GgmlTensor& tensor) const { return size_of_(&tensor); }

    /// How the host decodes the type of this name. Null if it has none with such blocks. Finds only types
    /// that every supported host has.
    [[nodiscard]] Dequantizer find_dequantizer(std::string_view name, std::int64_t elements,
                                               std::int64_t bytes) const;

    // Buffers

    /// A buffer type in the host's layout.
    [[nodiscard]] GgmlBufferType lay_out(const GgmlBufferType::Vtable& vtable, GgmlDevice* device) const;

    /// The host frees it.
    [[nodiscard]] GgmlBuffer* make_buffer(GgmlBufferType* type, const GgmlBuffer::Vtable& vtable,
                                          std::size_t size) const {
        own_get_base_ = vtable.get_base;
        return buffer_init_(type, {vtable}, nullptr, size);
    }

    /// Whether the addresses of its tensors are real. Those in our buffers are, though we do not tell the
    /// host.
    [[nodiscard]] bool is_in_host_memory(GgmlBuffer* buffer) const {
        return buffer->vtable.get_base == own_get_base_ || buffer_is_host_(buffer);
    }

    /// A tensor with no buffer yet will be given one by the scheduler.
    [[nodiscard]] Usage usage_of(const GgmlTensor& root) const {
        return root.buffer != nullptr ? buffer_usage_(root.buffer) : Usage::compute;
    }

private:
    void bind();
    [[nodiscard]] GgmlRegistry* cpu_registry() const;

    GgmlLibrary library_;
    std::string version_;
    int api_version_ = 0;
    bool tested_ = false;
    bool allocates_lists_ = false;  ///< Whether its buffer types have the slots that came with API 3.
    mutable std::atomic<void* (*)(GgmlBuffer*)> own_get_base_ = nullptr;  ///< Tells our buffers from others.

    const char* (*op_name_)(int op) = nullptr;
    const char* (*op_desc_)(const GgmlTensor*) = nullptr;
    const char* (*type_name_)(int type) = nullptr;
    std::int64_t (*block_elements_)(int type) = nullptr;
    std::size_t (*block_bytes_)(int type) = nullptr;
    std::size_t (*size_of_)(const GgmlTensor*) = nullptr;
    void (*log_)(LogLevel, const char* format, ...) = nullptr;
    GgmlBuffer* (*buffer_init_)(GgmlBufferType*, GgmlBuffer::PaddedVtable, void* context,
                                std::size_t size) = nullptr;
    bool (*buffer_is_host_)(GgmlBuffer*) = nullptr;
    Usage (*buffer_usage_)(GgmlBuffer*) = nullptr;
};

/// The memory of a tensor that has no gaps.
inline std::span<std::byte> bytes_of(const GgmlTensor& tensor) {
    return {static_cast<std::byte*>(tensor.data), tensor.nb[3] * static_cast<std::size_t>(tensor.ne[3])};
}

/// How many sources in the whole graph, of which `split` is a part, are this tensor. Not all hosts count.
std::optional<int> use_count(const GgmlGraph& split, const GgmlTensor& tensor);

}  // namespace ggml_openvino::host

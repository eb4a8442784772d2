// Binds a host's functions, and translates what older hosts spell differently.

#include "host/host.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "base/error.h"
#include "host/layout_check.h"
#include "host/version.h"
#include "os/binary.h"

namespace ggml_openvino::host {

namespace {

/// A hash of the code and the constants of the library that holds this address.
Digest digest_of_library(const void* address) {
    std::vector<Digest> digests;
    std::ranges::transform(os::read_only_segments(address), std::back_inserter(digests), Digest::of);
    return Digest::of(std::as_bytes(std::span(digests)));
}

}  // namespace

Host::Host(const GgmlLibrary& ggml) : library_(ggml) {
    auto* const get_version = ggml.find<const char*()>("ggml_version");
    if (get_version == nullptr) {
        throw Error("this program's ggml is too old to have a version; {}", known_hosts());
    }
    check_version(get_version());
    version_ = get_version();
    try {
        bind();
        check_layouts(*this);
    } catch (const Error& error) {
        throw Error("this program's ggml {} is not one that we can serve: {}; update ggml-openvino, or {}",
                    version_, error.what(), known_hosts());
    }
}

void Host::bind() {
    const auto resolve = [&]<typename Function>(const char* symbol, Function*& function) {
        function = library_.require<Function>(symbol);
    };
    resolve("ggml_op_name", op_name_);
    resolve("ggml_op_desc", op_desc_);
    resolve("ggml_type_name", type_name_);
    resolve("ggml_blck_size", block_elements_);
    resolve("ggml_type_size", block_bytes_);
    resolve("ggml_nbytes", size_of_);
    resolve("ggml_log_internal", log_);
    resolve("ggml_backend_buffer_init", buffer_init_);
    resolve("ggml_backend_buffer_is_host", buffer_is_host_);
    resolve("ggml_backend_buffer_get_usage", buffer_usage_);

    const char* commit = library_.call<const char*>("ggml_commit");
    tested_ = commit != nullptr && host::is_tested(version_, commit);
    allocates_lists_ = library_.address_of("ggml_backend_buft_alloc_buffer_n") != nullptr;
    // Only a backend carries the number. Until the CPU's is loaded, the layout must tell.
    const GgmlRegistry* cpu = cpu_registry();
    api_version_ = cpu != nullptr ? cpu->api_version : allocates_lists_ ? 3 : 2;
}

std::string Host::description() const {
    return fmt::format(
        "ggml {}, with backend API {}{}", version_, api_version_,
        tested_ ? "" : "; we have not tested this build, so each op is proved before it is used");
}

Digest Host::digest() const {
    const GgmlRegistry* cpu = cpu_registry();
    const std::array both{
        digest_of_library(library_.id()),
        digest_of_library(cpu != nullptr ? reinterpret_cast<void*>(cpu->vtable.get_name) : nullptr)};
    return Digest::of(std::as_bytes(std::span(both)));
}

GgmlRegistry* Host::cpu_registry() const {
    if (auto* linked_in = library_.find<GgmlRegistry*()>("ggml_backend_cpu_reg")) {
        return linked_in();
    }
    auto* by_name = library_.find<GgmlRegistry*(const char*)>("ggml_backend_reg_by_name");
    return by_name != nullptr ? by_name("CPU") : nullptr;
}

GgmlDevice* Host::cpu_device() const {
    GgmlRegistry* cpu = cpu_registry();
    return cpu != nullptr ? library_.call<GgmlDevice*>("ggml_backend_reg_dev_get", cpu, std::size_t{0})
                          : nullptr;
}

Params Host::params(const GgmlTensor& node) const {
    const std::string_view op = op_name(node);
    Params params = node.op_params;
    if (op != function_name(node)) {
        params[0] = 0;
    }
    // A host from before a parameter came leaves it 0, which need not be what it means.
    if (op == "DSV4_HC_PRE" && params[0] == 0 && params[1] == 0) {
        params[0] = std::bit_cast<std::int32_t>(1.0F);  // The factor, which only the gated form can choose.
    } else if (op == "SSM_SCAN" && params[0] == 0) {
        params[0] = 1;  // The number of snapshots.
    } else if (op == "GATED_DELTA_NET" && params[0] == 0 && node.src[2] != nullptr &&
               node.src[5] != nullptr) {
        // The first hosts give just one matrix for each head, as wide as the values.
        const Extents& state = node.src[5]->ne;
        params[0] = state[0] == node.src[2]->ne[0] ? 1 : -static_cast<std::int32_t>(state[1]);
    }
    return params;
}

bool Host::computes_nothing(const GgmlTensor& tensor) const {
    const std::string_view op = op_name(tensor);
    return op == "NONE" || op == "VIEW" || op == "RESHAPE" || op == "PERMUTE" || op == "TRANSPOSE";
}

Dequantizer Host::find_dequantizer(std::string_view name, std::int64_t elements, std::int64_t bytes) const {
    // A host does not tell how many types it has, and must not be asked about one past the last.
    constexpr int common_types = 40;
    for (int type = 0; type < common_types; ++type) {
        const TypeTraits& traits = *library_.call<const TypeTraits*>("ggml_get_type_traits", type);
        if (traits.name != nullptr && traits.name == name && traits.block_elements == elements &&
            std::cmp_equal(traits.block_bytes, bytes)) {
            return traits.to_float;
        }
    }
    return nullptr;
}

GgmlBufferType Host::lay_out(const GgmlBufferType::Vtable& vtable, GgmlDevice* device) const {
    if (!allocates_lists_) {
        return {.api2 = {vtable, device, nullptr}};
    }
    const GgmlBufferType::Vtable3 spread{.get_name = vtable.get_name,
                                         .alloc_buffer = vtable.alloc_buffer,
                                         .get_alignment = vtable.get_alignment,
                                         .get_max_size = vtable.get_max_size,
                                         .get_alloc_size = vtable.get_alloc_size,
                                         .is_host = vtable.is_host};
    return {.api3 = {spread, device, nullptr}};
}

std::optional<int> use_count(const GgmlGraph& split, const GgmlTensor& tensor) {
    const TensorSet& set = split.visited;
    if (split.use_counts == nullptr || set.size == 0) {
        return std::nullopt;
    }
    const std::size_t start = reinterpret_cast<std::uintptr_t>(&tensor) / 16;
    for (std::size_t probe = 0; probe < set.size; ++probe) {
        const std::size_t slot = (start + probe) % set.size;
        if ((set.used[slot / 32] >> (slot % 32) & 1U) == 0) {
            break;
        }
        if (set.keys[slot] == &tensor) {
            return split.use_counts[slot];
        }
    }
    return std::nullopt;
}

}  // namespace ggml_openvino::host

#pragma once

// What both drivers need to speak OpenCL: answers to queries, and the descriptions of Intel's GPUs.

#include <CL/cl_icd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ggml_openvino::opencl {

/// The last three arguments of every `clGet...Info`.
struct Reply {
    std::size_t capacity;
    void* into;
    std::size_t* needed;

    [[nodiscard]] cl_int bytes(std::span<const std::byte> answer) const {
        if (needed != nullptr) {
            *needed = answer.size();
        }
        if (into != nullptr && capacity < answer.size()) {
            return CL_INVALID_VALUE;
        }
        if (into != nullptr) {
            std::memcpy(into, answer.data(), answer.size());
        }
        return CL_SUCCESS;
    }

    template <typename Value>
    [[nodiscard]] cl_int value(const Value& answer) const {
        return bytes(std::as_bytes(std::span(&answer, 1)));
    }

    [[nodiscard]] cl_int text(const std::string& answer) const {
        return bytes(std::as_bytes(std::span(answer.c_str(), answer.size() + 1)));
    }
};

/// IP versions are those of Intel's compute-runtime.
struct Gpu {
    std::string_view nickname;
    std::string_view name;
    cl_uint device_id;
    std::array<cl_uint, 3> ip_version;
    cl_uint slices;
    cl_uint cores_per_slice;
    cl_uint engines_per_core;
    cl_ulong gibibytes;
    bool integrated;
    bool matrix_engines;

    [[nodiscard]] bool is_xe2() const { return ip_version[0] >= 20; }

    /// Nothing unless the query is one of `cl_intel_device_attribute_query`.
    [[nodiscard]] std::optional<cl_int> attribute(cl_device_info query, const Reply& reply) const {
        switch (query) {
            case CL_DEVICE_IP_VERSION_INTEL:
                return reply.value(ip_version[0] << 22U | ip_version[1] << 14U | ip_version[2]);
            case CL_DEVICE_ID_INTEL:
                return reply.value(device_id);
            case CL_DEVICE_NUM_SLICES_INTEL:
                return reply.value(slices);
            case CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL:
                return reply.value(cores_per_slice);
            case CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL:
                return reply.value(engines_per_core);
            case CL_DEVICE_NUM_THREADS_PER_EU_INTEL:
                return reply.value(cl_uint{8});
            case CL_DEVICE_FEATURE_CAPABILITIES_INTEL:
                return reply.value<cl_ulong>(CL_DEVICE_FEATURE_FLAG_DP4A_INTEL |
                                             (matrix_engines ? CL_DEVICE_FEATURE_FLAG_DPAS_INTEL : 0));
            default:
                return std::nullopt;
        }
    }
};

inline constexpr Gpu meteor_lake{"mtl", "Intel(R) Arc(TM) Graphics", 0x7d55, {12, 71, 4}, 2, 4, 16, 64, true,
                                 false};

inline constexpr std::array gpus{
    Gpu{"b580", "Intel(R) Arc(TM) B580 Graphics", 0xe20b, {20, 1, 0}, 5, 4, 8, 12, false, true},
    Gpu{"a770", "Intel(R) Arc(TM) A770 Graphics", 0x56a0, {12, 55, 8}, 8, 4, 16, 16, false, true},
    Gpu{"lnl", "Intel(R) Arc(TM) 140V GPU", 0x64a0, {20, 4, 4}, 2, 4, 8, 28, true, true},
    meteor_lake,
};

/// The pieces of a program's source as one text.
inline std::string joined_source(cl_uint count, const char** pieces, const std::size_t* lengths) {
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
        source.append(pieces[i], lengths != nullptr && lengths[i] > 0 ? lengths[i] : std::strlen(pieces[i]));
    }
    return source;
}

}  // namespace ggml_openvino::opencl

#pragma once

// What the ports of this target's models mean: the contract between its builder and its binding.
//
//     inputs  = argument block, run-time scalars, each of `Graph::given()` that is dense
//     outputs = each of `Graph::returned()`, the last control edge

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/records.h"

namespace ggml_openvino::cpu {

/// How a root's memory is shown to OpenVINO.
enum class PortForm : std::uint8_t {
    dense,      ///< Its elements: f32 or i32, rank 4.
    bytes,      ///< An output of any other type: u8, rank 1.
    reference,  ///< Given memory that only kernels touch. It has no port, but a place in the argument block.
};

struct CpuPorts {
    std::vector<PortForm> given;
    std::vector<PortForm> returned;

    [[nodiscard]] std::vector<std::byte> encode() const {
        std::vector<std::byte> bytes;
        put_list(bytes, given);
        put_list(bytes, returned);
        return bytes;
    }

    static CpuPorts decode(std::span<const std::byte> bytes) {
        CpuPorts ports{take_list<PortForm>(bytes), take_list<PortForm>(bytes)};
        if (!bytes.empty()) {
            throw Error("its manifest is for another target");
        }
        return ports;
    }
};

}  // namespace ggml_openvino::cpu

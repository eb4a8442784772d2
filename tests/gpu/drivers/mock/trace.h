#pragma once

// The trace has a line for each thing that costs time or memory on a real GPU. It is current after each wait.
//
//     kernel NAME
//     wait
//     copy FROM TO BYTES     each place is `host` or `device`
//     allocate PLACE BYTES
//     free PLACE BYTES

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ggml_openvino::opencl::trace {

enum class Place : std::uint8_t { host, device };

/// Returns whether the kernel is to give NaN.
bool kernel(std::string_view name);

void wait();
void copy(Place from, Place to, std::size_t size);
void allocate(Place place, std::size_t size);
void free(Place place, std::size_t size);

}  // namespace ggml_openvino::opencl::trace

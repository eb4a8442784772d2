#pragma once

// The host's side of backend API 3. What differs from API 2 is declared here on its own, as slots that are
// counted, so that a mistake in host/abi.h cannot cancel out. Real hosts test the rest of that header.

#include <array>
#include <cstddef>

#include "host/abi.h"

namespace stand_in {

using namespace ggml_openvino::host;

enum Slot {
    get_name,
    alloc_buffer,
    alloc_buffer_n,
    get_alignment,
    get_max_size,
    get_alloc_size,
    get_alloc_size_n,
    is_host,
    slots
};

struct BufferType3 {
    std::array<void*, slots> vtable;
    Device* device;
    void* context;
};

inline BufferType3& as_api3(BufferType* type) {
    return *reinterpret_cast<BufferType3*>(type);
}

template <typename Result, typename... Arguments>
Result call(BufferType* type, Slot slot, Arguments... arguments) {
    return reinterpret_cast<Result (*)(BufferType*, Arguments...)>(as_api3(type).vtable[slot])(type,
                                                                                               arguments...);
}

// Not the numbers of any real ggml.
enum Op { op_none = 0, op_add = 77 };

}  // namespace stand_in

extern "C" {
stand_in::Buffer* ggml_backend_buft_alloc_buffer_n(stand_in::BufferType* type, stand_in::Tensor** tensors,
                                                   int count);
stand_in::Registry* ggml_backend_cpu_reg();
}

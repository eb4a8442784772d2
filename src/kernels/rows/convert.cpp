// Chooses between a plain copy, the vector routines and the scalar codec.

#include "kernels/rows/convert.h"

#include <algorithm>
#include <cstring>

#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels {
namespace {

bool packed(const Run& run) {
    return run.stride == info(run.format).block_bytes;
}

/// `Size` is 0 where only `size` knows.
template <std::size_t Size>
void move_blocks(Run from, Run to, std::int64_t blocks, std::size_t size = Size) {
    for (std::int64_t b = 0; b < blocks; ++b) {
        std::memcpy(to.data + b * to.stride, from.data + b * from.stride, Size != 0 ? Size : size);
    }
}

void move(const Run& from, const Run& to, std::int64_t count) {
    const FormatInfo& format = info(from.format);
    const std::int64_t blocks = format.block_elements == 1 ? count : count / format.block_elements;
    if (packed(from) && packed(to)) {
        std::memmove(to.data, from.data, blocks * format.block_bytes);
    } else if (format.block_bytes == 4) {
        move_blocks<4>(from, to, blocks);
    } else if (format.block_bytes == 2) {
        move_blocks<2>(from, to, blocks);
    } else {
        move_blocks<0>(from, to, blocks, format.block_bytes);
    }
}

/// The vector code for a run, or nulls.
FormatRoutines routines_for(Isa isa, const Run& run) {
    return isa != Isa::reference && packed(run) ? routines(isa)->format(run.format) : FormatRoutines{};
}

void read(Isa isa, const Run& from, float* to, std::int64_t count) {
    if (const auto vector = routines_for(isa, from).decode) {
        vector({from.data, 0, 1, count, 0}, to, 0);
    } else {
        decode(from, to, count);
    }
}

void write(Isa isa, const float* from, const Run& to, std::int64_t count) {
    if (const auto vector = routines_for(isa, to).encode) {
        vector(from, to.data, count);
    } else {
        encode(from, to, count);
    }
}

Run advanced(Run run, std::int64_t elements) {
    run.data += elements / info(run.format).block_elements * run.stride;
    return run;
}

}  // namespace

void convert(Isa isa, const Run& from, const Run& to, std::int64_t count) {
    if (from.format == to.format) {
        move(from, to, count);
    } else if (from.format == Format::f32 && packed(from)) {
        write(isa, reinterpret_cast<const float*>(from.data), to, count);
    } else if (to.format == Format::f32 && packed(to)) {
        read(isa, from, reinterpret_cast<float*>(to.data), count);
    } else {
        constexpr std::int64_t step = 256;  // Every block size divides it.
        float values[step];
        for (std::int64_t i = 0; i < count; i += step) {
            read(isa, advanced(from, i), values, std::min(step, count - i));
            write(isa, values, advanced(to, i), std::min(step, count - i));
        }
    }
}

}  // namespace ggml_openvino::kernels

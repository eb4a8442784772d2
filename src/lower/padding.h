#pragma once

#include <cstdint>

namespace ggml_openvino::lower {

/// The axes along which a rule is still right if the `static` target pads its operands with any values at
/// all, NaN included. Along the others it gets exact sizes, each of which costs a program of its own.
enum class Padded : std::uint8_t {
    none = 0,
    rows = 0b1110,  ///< All but ggml's axis 0.
    all = 0b1111,
};

}  // namespace ggml_openvino::lower

#pragma once

// Which of OpenVINO's compressed forms a matrix takes. Each is the one that reaches a tuned kernel on its
// device.

#include <openvino/core/type/element_type.hpp>

#include <cstddef>
#include <cstdint>

#include "formats/affine.h"
#include "targets/device/capabilities.h"

namespace ggml_openvino::device {

enum class WeightUse : std::uint8_t {
    matmul,
    last_matmul,  ///< The output layer, which suffers most from being requantized.
    experts,      ///< Of `gather_matmul`.
    rows,
};

/// A weight is `scale * (code - zero) + minimum`.
struct WeightForm {
    /// `format` is quantized, or is to be requantized.
    static WeightForm of(formats::Format format, std::int64_t columns, WeightUse use,
                         const Capabilities& capabilities);

    enum class Zero : std::uint8_t {
        none,       ///< Codes are signed.
        one,        ///< For the whole matrix.
        whole,      ///< An integer for each group.
        fractional  ///< An f16 number for each group, which takes the place of its minimum.
    };

    [[nodiscard]] bool has_minimums() const {
        return affine.has_minimum && (zero == Zero::none || zero == Zero::one);
    }

    /// The code that stands for 0, where that is the same for all groups.
    [[nodiscard]] int centre() const;

    [[nodiscard]] std::size_t bytes_for(std::int64_t elements) const;

    formats::Affine affine;
    bool requantized = false;
    ov::element::Type codes = ov::element::u8;
    ov::element::Type scales = ov::element::f32;
    Zero zero = Zero::one;
    /// With 2, the low and the high halves of the codes are a matrix each, and their products are to be
    /// added.
    int planes = 1;
};

/// Whether a matrix of the format has a `WeightForm`. Otherwise it is plain numbers.
bool is_compressed(formats::Format format, WeightUse use, const Capabilities& capabilities);

}  // namespace ggml_openvino::device

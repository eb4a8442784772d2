// docs/devices.md has these choices as a table.

#include "targets/device/weight_form.h"

#include <numeric>

namespace ggml_openvino::device {
namespace {

using formats::Affine;
using formats::Format;
using Zero = WeightForm::Zero;

/// Matrices of f32 are routers and the like, which were left unquantized on purpose.
bool is_requantized(Format format, WeightUse use, const Capabilities& capabilities) {
    return capabilities.requantize != Requantize::off && use != WeightUse::rows && format != Format::f32 &&
           formats::info(format).decodable;
}

/// OpenVINO GenAI's forms. Experts take only groups, and no integer zeros.
Affine recommended(std::int64_t columns, WeightUse use, const Capabilities& capabilities) {
    const auto row = static_cast<int>(columns);
    const int group = std::gcd(row, 128);
    if (capabilities.requantize == Requantize::int8 || use == WeightUse::last_matmul || group < 32) {
        return {use == WeightUse::experts ? std::gcd(row, 32) : row, 8, 128};
    }
    if (capabilities.scales_by_channel || use == WeightUse::experts) {
        return {capabilities.scales_by_channel ? row : group, 4, 8};
    }
    return {.group = group, .bits = 4, .zero = 0, .has_minimum = true};
}

}  // namespace

bool is_compressed(Format format, WeightUse use, const Capabilities& capabilities) {
    return formats::info(format).block_elements > 1 || is_requantized(format, use, capabilities);
}

/// Codes that are all positive would magnify the error of rounded activations. The minimums make up for a
/// zero in their middle.
int WeightForm::centre() const {
    return affine.has_minimum ? 1 << (affine.bits - 1) : affine.zero;
}

WeightForm WeightForm::of(Format format, std::int64_t columns, WeightUse use,
                          const Capabilities& capabilities) {
    using namespace ov::element;
    const bool requantized = is_requantized(format, use, capabilities);
    WeightForm form{.affine = requantized ? recommended(columns, use, capabilities) : formats::affine(format),
                    .requantized = requantized,
                    .scales = capabilities.computes_in_f16 ? f16 : f32};
    const Affine& affine = form.affine;
    const bool narrow = affine.bits <= 4;
    form.codes = narrow ? u4 : u8;
    if (affine.fp4 && capabilities.fp4) {
        form.codes = f4e2m1;
        form.zero = Zero::none;
    } else if (requantized && affine.has_minimum) {
        form.zero = Zero::whole;
    } else if (!capabilities.tuned_kernels && !capabilities.static_shapes && !requantized) {
        form.codes = affine.bits <= 2 && !capabilities.computes_in_f16 ? Type(u2) : form.codes;
    } else if (use == WeightUse::experts && !narrow && (affine.group < 32 || affine.has_minimum)) {
        // The kernel for 8 bits takes neither.
        form.codes = u4;
        form.zero = Zero::fractional;
        form.planes = 2;
    } else if (affine.has_minimum &&
               (use == WeightUse::experts || (capabilities.tuned_kernels && !capabilities.matrix_engines))) {
        // That is one matmul instead of two, but it does not run on XMX.
        form.zero = Zero::fractional;
    } else if (const int half = narrow ? 8 : 128;
               form.centre() <= half && (1 << affine.bits) - form.centre() <= half) {
        form.codes = narrow ? i4 : i8;
        form.zero = Zero::none;
    }
    return form;
}

std::size_t WeightForm::bytes_for(std::int64_t elements) const {
    const std::size_t group_bits = static_cast<std::size_t>(affine.group) * codes.bitwidth() +
                                   scales.bitwidth() +
                                   (zero == Zero::whole                          ? codes.bitwidth()
                                    : zero == Zero::fractional || has_minimums() ? scales.bitwidth()
                                                                                 : 0);
    return static_cast<std::size_t>(elements / affine.group * planes) * group_bits / 8;
}

}  // namespace ggml_openvino::device

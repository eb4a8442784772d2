#include "kernels/routines.h"

#include "kernels/vector/codec.h"
#include "kernels/vector/gate.h"
#include "kernels/vector/mix.h"
#include "kernels/vector/panel.h"
#include "kernels/vector/softmax.h"
#include "kernels/vector/stream.h"

namespace ggml_openvino::kernels::KERNELS_ISA {
namespace {

template <typename F>
void multiply(const Matrix& weights, const Batch& batch, std::byte* panels) {
    if (batch.count <= few_inputs) {
        multiply_few<F>(weights, batch);
    } else {
        multiply_many<F>(weights, batch, panels);
    }
}

template <typename F>
constexpr FormatRoutines describe(decltype(FormatRoutines::encode) encoder = nullptr) {
    FormatRoutines result{decode<F>, encoder, prepare<F>, prepared_bytes<F>, multiply<F>, nullptr};
    if constexpr (!Quantized<F>) {
        result.mix = mix<F>;
    }
    return result;
}

FormatRoutines format_routines(Format format) {
    switch (format) {
        case Format::f32:
            return describe<float>();
        case Format::f16:
            return describe<Half>(encode<Half>);
        case Format::bf16:
            return describe<Bfloat>(encode<Bfloat>);
        case Format::q8_0:
            return describe<Q8>(encode<Q8>);
        case Format::q4_0:
            return describe<Q4>();
        case Format::q5_0:
            return describe<Q5>();
        case Format::q4_k:
            return describe<Q4K>();
        case Format::q5_k:
            return describe<Q5K>();
        case Format::q6_k:
            return describe<Q6K>();
        default:
            return {};
    }
}

}  // namespace

constinit const Routines routines{format_routines, find_visible, weigh, swiglu};

}  // namespace ggml_openvino::kernels::KERNELS_ISA

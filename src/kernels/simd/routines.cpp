// The one source that is compiled for each instruction set. It instantiates the routines for every format,
// and lists them in a table.

#include "kernels/simd/routines.h"

#include "kernels/simd/bf16_gemm.h"
#include "kernels/simd/codec.h"
#include "kernels/simd/gemv.h"
#include "kernels/simd/iq_formats.h"
#include "kernels/simd/logistic.h"
#include "kernels/simd/panel.h"
#include "kernels/simd/pv_product.h"
#include "kernels/simd/scans.h"
#include "kernels/simd/softmax.h"

namespace ggml_openvino::kernels::KERNELS_ISA {
namespace {

template <typename F>
void matmul(const Matrix& weights, const Batch& batch, std::byte* panels) {
    if (batch.count <= gemv_limit<F>) {
        gemv<F>(weights, batch);
    } else if (!std::is_same_v<F, Bfloat> || !gemm_in_pairs(weights, batch, panels)) {
        gemm<F>(weights, batch, panels);
    }
}

template <typename F>
constexpr FormatRoutines describe(decltype(FormatRoutines::encode) encoder = nullptr) {
    FormatRoutines result{decode<F>, encoder,       prepare<F>, prepared_bytes<F>,
                          matmul<F>, gemv_limit<F>, nullptr};
    if constexpr (!Quantized<F>) {
        result.pv_product = pv_product<F>;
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
        case Format::f8_e4m3:
            return describe<Fp8>();
        case Format::q8_0:
            return describe<Q8>(encode<Q8>);
        case Format::q4_0:
            return describe<FourBits<BlockQ4>>();
        case Format::q5_0:
            return describe<FiveBits<BlockQ5>>();
        case Format::q4_k:
            return describe<Q4K>();
        case Format::q5_k:
            return describe<Q5K>();
        case Format::q6_k:
            return describe<Q6K>();
        case Format::q4_1:
            return describe<FourBits<BlockQ4Min>>();
        case Format::q5_1:
            return describe<FiveBits<BlockQ5Min>>();
        case Format::q2_k:
            return describe<Q2K>();
        case Format::q3_k:
            return describe<Q3K>();
        case Format::q1_0:
            return describe<Q1>();
        case Format::q2_0:
            return describe<Q2>();
        case Format::tq1_0:
            return describe<TQ1>();
        case Format::tq2_0:
            return describe<TQ2>();
        case Format::mxfp4:
            return describe<MXFP4>();
        case Format::nvfp4:
            return describe<NVFP4>();
        case Format::iq1_s:
            return describe<OneBit<BlockIQ1S>>();
        case Format::iq1_m:
            return describe<OneBit<BlockIQ1M>>();
        case Format::iq2_xxs:
            return describe<Signed<BlockIQ2XXS>>();
        case Format::iq2_xs:
            return describe<Signed<BlockIQ2XS>>();
        case Format::iq2_s:
            return describe<Signed<BlockIQ2S>>();
        case Format::iq3_xxs:
            return describe<Signed<BlockIQ3XXS>>();
        case Format::iq3_s:
            return describe<IQ3S>();
        case Format::iq4_nl:
            return describe<IQ4NL>();
        case Format::iq4_xs:
            return describe<IQ4XS>();
        default:
            return {};
    }
}

}  // namespace

constinit const Routines routines{format_routines, find_visible, softmax,       logistic,
                                  decays,          delta_step,   selective_step};

}  // namespace ggml_openvino::kernels::KERNELS_ISA

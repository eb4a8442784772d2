// Cases for convolutions, pooling and resampling.

#include <utility>

#include "unit/lower/cases.h"

namespace ggml_openvino::lower {
namespace {

using rig::GraphBuilder;
using Size = std::int64_t;

/// Takes the two in a fixed order, which arguments do not have.
struct Operands {
    ggml_tensor* filter;
    ggml_tensor* x;
};

Operands images(GraphBuilder& b, Size n, const rig::Shape& filter, ggml_type type = GGML_TYPE_F32) {
    return {b.weight(filter, type), b.input({n + 7, 9, 4, n})};
}

void add_scaling(std::vector<Case>& all, const std::string& variant, std::uint32_t mode) {
    all.push_back({"UPSCALE", variant + "_up", [=](GraphBuilder& b, Size n) {
                       return ggml_interpolate(b, b.input({n + 1, 5, n}), 2 * n + 5, 11, n, 1, mode);
                   }});
    all.push_back({"UPSCALE", variant + "_down", [=](GraphBuilder& b, Size n) {
                       return ggml_interpolate(b, b.input({3 * n + 4, 11, 2}), n + 1, 4, 4, 1, mode);
                   }});
}

}  // namespace

std::vector<Case> image_cases() {
    std::vector<Case> all{
        {"IM2COL", "signals",
         [](GraphBuilder& b, Size n) {
             auto* filter = b.weight({3, 4, 5});
             return ggml_im2col(b, filter, b.input({n + 4, 4, 2}), 2, 0, 1, 0, 2, 0, false, GGML_TYPE_F32);
         }},
        {"IM2COL", "images_to_f16",
         [](GraphBuilder& b, Size n) {
             const auto [filter, x] = images(b, n + 1, {3, 2, 4, 5}, GGML_TYPE_F16);
             return ggml_im2col(b, filter, x, 2, 1, 0, 2, 1, 3, true, GGML_TYPE_F16);
         }},
        {"IM2COL", "no_images",
         [](GraphBuilder& b, Size n) {
             const auto [filter, x] = images(b, n, {2, 2, 4, 5});
             return ggml_im2col(b, filter, x, 2, 2, 0, 0, 1, 1, true, GGML_TYPE_F32);
         }},
        {"IM2COL_3D", "plain",
         [](GraphBuilder& b, Size n) {
             auto* filter = b.weight({3, 2, 2, 6});
             return ggml_im2col_3d(b, filter, b.input({n + 4, 5, 6, 5}), 2, 2, 1, 2, 1, 0, 1, 1, 2, 2,
                                   GGML_TYPE_F32);
         }},
        {"CONV_2D", "plain",
         [](GraphBuilder& b, Size n) {
             const auto [filter, x] = images(b, n, {3, 2, 4, 5});
             return ggml_conv_2d_direct(b, filter, x, 2, 1, 0, 2, 1, 3);
         }},
        {"CONV_2D", "f16",
         [](GraphBuilder& b, Size n) {
             const auto [filter, x] = images(b, n, {1, 1, 4, 5}, GGML_TYPE_F16);
             return ggml_conv_2d_direct(b, filter, x, 1, 1, 0, 0, 1, 1);
         },
         f16_rounding},
        {"CONV_2D_DW", "plain",
         [](GraphBuilder& b, Size n) {
             const auto [filter, x] = images(b, n, {3, 2, 1, 4});
             return ggml_conv_2d_dw_direct(b, filter, x, 2, 1, 1, 2, 1, 2);
         }},
        {"CONV_3D", "plain",
         [](GraphBuilder& b, Size n) {
             auto* filter = b.weight({3, 2, 2, 6});
             return ggml_conv_3d_direct(b, filter, b.input({n + 4, 5, 6, 4}), 2, 1, 2, 1, 0, 1, 1, 2, 2, 2, 2,
                                        3);
         }},
        {"CONV_TRANSPOSE_1D", "plain",
         [](GraphBuilder& b, Size n) {
             auto* filter = b.weight({5, 3, 4});
             return ggml_conv_transpose_1d(b, filter, b.input({n + 1, 4}), 2, 0, 1);
         }},
        {"CONV_TRANSPOSE_2D", "plain",
         [](GraphBuilder& b, Size n) {
             auto* filter = b.weight({3, 2, 5, 4}, GGML_TYPE_F16);
             return ggml_conv_transpose_2d_p0(b, filter, b.input({n + 1, 3, 4}), 2);
         },
         f16_rounding},
        {"UPSCALE", "nearest",
         [](GraphBuilder& b, Size n) {
             return ggml_interpolate(b, b.input({7, 6, n, 1}), 23, 4, n, 2, GGML_SCALE_MODE_NEAREST);
         }},
    };
    for (const auto& [variant, pooling] :
         {std::pair{"largest", GGML_OP_POOL_MAX}, {"mean", GGML_OP_POOL_AVG}}) {
        all.push_back({"POOL_1D", variant, [=](GraphBuilder& b, Size n) {
                           return ggml_pool_1d(b, b.input({n + 4, 3, n}), pooling, 3, 2, 1);
                       }});
        all.push_back({"POOL_2D", variant, [=](GraphBuilder& b, Size n) {
                           return ggml_pool_2d(b, b.input({n + 4, 7, 3, n}), pooling, 3, 2, 2, 1, 1, 0);
                       }});
    }
    add_scaling(all, "linear", GGML_SCALE_MODE_BILINEAR);
    add_scaling(all, "linear_corners",
                GGML_SCALE_MODE_BILINEAR | std::uint32_t{GGML_SCALE_FLAG_ALIGN_CORNERS});
    add_scaling(all, "antialiased", GGML_SCALE_MODE_BILINEAR | std::uint32_t{GGML_SCALE_FLAG_ANTIALIAS});
    add_scaling(all, "cubic", GGML_SCALE_MODE_BICUBIC);
    return all;
}

}  // namespace ggml_openvino::lower

#pragma once

// The shapes of the ops in convolution.cpp.

#include "lower/shapes.h"

namespace ggml_openvino::lower {

void im2col_shapes(Shapes& s);
void im2col_3d_shapes(Shapes& s);
void col2im_shapes(Shapes& s);
void conv_2d_shapes(Shapes& s);
void depthwise_shapes(Shapes& s);
void conv_3d_shapes(Shapes& s);
void conv_transpose_1d_shapes(Shapes& s);
void conv_transpose_2d_shapes(Shapes& s);
void pool_1d_shapes(Shapes& s);
void pool_2d_shapes(Shapes& s);

}  // namespace ggml_openvino::lower

#pragma once

// With static shapes, programs take their weights as inputs. So a layer's program serves every layer like it,
// and each matrix is on the device once, however many programs read it.

#include <openvino/runtime/tensor.hpp>

#include <vector>

#include "kernels/view.h"
#include "targets/device/buffers.h"
#include "targets/device/capabilities.h"
#include "targets/device/weight_form.h"

namespace ggml_openvino::device {

struct BankedMatrix {
    kernels::View source;
    WeightUse use;
    std::vector<ov::Tensor> arrays;  ///< As in `MatrixForm`.
};

/// The arrays of a matrix that lies in `root`. They are made at its first use, and are kept until the root is
/// written or freed.
std::vector<ov::Tensor> banked_arrays(Buffers& buffers, const Capabilities& capabilities, ByteRange root,
                                      const kernels::View& matrix, WeightUse use);

}  // namespace ggml_openvino::device

// The write tracker holds the matrices, since it knows when they stop being true.

#include "targets/device/weight_bank.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <tuple>

#include "os/memory.h"
#include "runtime/counters.h"
#include "targets/device/compression.h"

namespace ggml_openvino::device {

std::vector<ov::Tensor> banked_arrays(Buffers& buffers, const Capabilities& capabilities, ByteRange root,
                                      const kernels::View& matrix, WeightUse use) {
    const auto is_it = [&](const std::shared_ptr<const BankedMatrix>& banked) {
        const kernels::View& source = banked->source;
        return std::tie(source.data, source.format, source.ne, source.nb[0], source.nb[1], banked->use) ==
               std::tie(matrix.data, matrix.format, matrix.ne, matrix.nb[0], matrix.nb[1], use);
    };
    std::vector<ov::Tensor> arrays;
    buffers.tracker().with_matrices(root, [&](WriteTracker::Matrices& matrices) {
        if (const auto known = std::ranges::find_if(matrices, is_it); known != matrices.end()) {
            arrays = (*known)->arrays;
            return;
        }
        arrays = MatrixForm({&matrix, 1}, use, capabilities)
                     .filled({&matrix, 1}, std::bind_front(&runtime::Device::allocate, &buffers.device()));
        matrices.push_back(std::make_shared<const BankedMatrix>(BankedMatrix{matrix, use, arrays}));
        for (const ov::Tensor& array : arrays) {
            runtime::counters().bytes_banked += static_cast<std::int64_t>(array.get_byte_size());
        }
        os::release_pages({root});
    });
    return arrays;
}

}  // namespace ggml_openvino::device

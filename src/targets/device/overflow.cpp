// Looking costs one pass over the logits. The rest happens only after an overflow.

#include "targets/device/overflow.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <vector>

#include "base/log.h"
#include "formats/codec.h"

namespace ggml_openvino::device {

bool has_overflowed(const kernels::View& values) {
    std::int64_t bad = 0;
    for (std::int64_t i3 = 0; i3 < values.ne[3]; ++i3) {
        for (std::int64_t i2 = 0; i2 < values.ne[2]; ++i2) {
            for (std::int64_t i1 = 0; i1 < values.ne[1]; ++i1) {
                const float* row = kernels::floats(values.row(i1, i2, i3));
                bad += std::count_if(row, row + values.ne[0],
                                     [](float x) { return !(x < std::numeric_limits<float>::infinity()); });
            }
        }
    }
    return bad > 0;
}

void scrub(std::span<std::byte> numbers, formats::Format format) {
    const formats::Run run{numbers.data(), format, formats::info(format).block_bytes};
    std::vector<float> values(numbers.size() / static_cast<std::size_t>(run.stride) *
                              static_cast<std::size_t>(formats::info(format).block_elements));
    formats::decode(run, values.data(), std::ssize(values));
    if (const auto is_bad = [](float x) { return !(std::abs(x) < largest_in_cache); };
        std::ranges::any_of(values, is_bad)) {
        std::ranges::replace_if(values, is_bad, 0.0F);
        formats::encode(values.data(), run, std::ssize(values));
    }
}

void warn_of_overflow(const runtime::Device& device) {
    static std::atomic<bool> warned;
    if (!warned.exchange(true)) {
        log::warning(
            "some results are not finite, most likely because this model overflows f16, in which {} "
            "computes; {}",
            device.name(),
            device.is_gpu() || device.is_cpu() ? "set GGML_OPENVINO_PROPERTIES=INFERENCE_PRECISION_HINT=f32"
                                               : "run it on a GPU or the CPU");
    }
}

}  // namespace ggml_openvino::device

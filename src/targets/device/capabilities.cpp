// The one place that goes from what a device is to what is built for it.

#include "targets/device/capabilities.h"

#include <fmt/format.h>

#include <array>

#include "runtime/device.h"

namespace ggml_openvino::device {
namespace {

const char* name(Requantize requantize) {
    constexpr std::array names{"off", "int4", "int8"};
    return names.at(static_cast<std::size_t>(requantize));
}

}  // namespace

Capabilities Capabilities::of(const runtime::Device& device, TargetKind target, Requantize requantize) {
    constexpr int xe2 = 20;
    const bool static_shapes = target == TargetKind::static_shapes;
    const bool tuned = device.is_gpu() && device.computes_in_f16() && !static_shapes;
    // With static shapes the CPU gets the very models of an NPU, which is how those are tested.
    const bool is_plain_cpu = device.is_cpu() && !static_shapes;
    const runtime::Device::Gpu& gpu = device.gpu();
    return {.static_shapes = static_shapes,
            .f16 = device.has_f16(),
            .computes_in_f16 = device.computes_in_f16(),
            .fp4 = is_plain_cpu,
            .fp8 = is_plain_cpu,
            .keeps_nan = !is_plain_cpu,
            .activates_reshapes = !device.is_gpu(),
            .tuned_kernels = tuned,
            .matrix_engines = tuned && gpu.matrix_engines,
            .resident_state = tuned && gpu.unified_memory,
            .fused_attention = tuned && gpu.unified_memory,
            .fused_experts = tuned && gpu.matrix_engines && gpu.generation >= xe2,
            .fused_delta_net = tuned,
            .fused_selective_scan = tuned,
            .requantize = requantize,
            .scales_by_channel = static_shapes};
}

std::string Capabilities::text() const {
    return fmt::format(
        "f16={:d},half={:d},fp4={:d},fp8={:d},nan={:d},reshapes={:d},tuned={:d},xmx={:d},resident={:d},"
        "attention={:d},"
        "experts={:d},"
        "delta={:d},scan={:d},requantize={}",
        f16, computes_in_f16, fp4, fp8, keeps_nan, activates_reshapes, tuned_kernels, matrix_engines,
        resident_state, fused_attention, fused_experts, fused_delta_net, fused_selective_scan,
        name(requantize));
}

std::string Capabilities::summary() const {
    return fmt::format(
        "computes in {}{}, on {}", computes_in_f16 ? "f16" : "f32", matrix_engines ? " with XMX" : "",
        requantize == Requantize::off ? "exact weights"
                                      : fmt::format("weights requantized to {}", name(requantize)));
}

}  // namespace ggml_openvino::device

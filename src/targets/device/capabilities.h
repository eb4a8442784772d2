#pragma once

// All that the device builder knows besides the graph. It enters the cache key, so a model that was built for
// one set of capabilities never serves another.

#include <string>

#include "base/settings.h"

namespace ggml_openvino::runtime {
class Device;
}  // namespace ggml_openvino::runtime

namespace ggml_openvino::device {

struct Capabilities {
    /// Those of the fused ops are only hopes so far: see `Trials`.
    static Capabilities of(const runtime::Device& device, TargetKind target, Requantize requantize);

    [[nodiscard]] std::string text() const;

    /// What decides the accuracy, as in "computes in f16 with XMX, on exact weights". `check` reads it from
    /// the log.
    [[nodiscard]] std::string summary() const;

    /// No size changes, as an NPU needs, and weights are inputs. This alone tells `static` from `portable`.
    bool static_shapes = false;
    /// The device can read f16 at all.
    bool f16 = true;
    /// It computes in f16, unless a node is marked otherwise.
    bool computes_in_f16 = false;
    /// Its plugin keeps E2M1 weights compressed. The GPU plugin of OpenVINO 2026.5 expands them to f32.
    bool fp4 = true;
    /// Its plugin takes E4M3 weights. That GPU plugin fails to build its kernel for them, on an NVIDIA card
    /// at least.
    bool fp8 = true;
    /// Its compressed matmuls pass a NaN on. The CPU plugin of OpenVINO 2026.5 rounds one to 0 where it has
    /// VNNI.
    bool keeps_nan = true;
    /// An activation may follow a reshape. Where shapes are static, the GPU plugin of OpenVINO 2026.5 fuses
    /// the two, and may then skip both.
    bool activates_reshapes = true;

    /// It has Intel's tuned GPU kernels, which want f16 and dynamic shapes.
    bool tuned_kernels = false;
    /// Those run on XMX.
    bool matrix_engines = false;
    /// State can stay in the device's memory.
    bool resident_state = false;
    /// Attention is one op, and a KV cache is updated in place.
    bool fused_attention = false;
    /// All experts are one op. That needs Xe2: on Alchemist, OpenVINO 2026.5 crashes while compiling it.
    bool fused_experts = false;
    bool fused_delta_net = false;
    bool fused_selective_scan = false;

    Requantize requantize = Requantize::off;
    /// Requantized weights have a scale for each row, and none for groups.
    bool scales_by_channel = false;
};

}  // namespace ggml_openvino::device

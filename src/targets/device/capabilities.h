#pragma once

// All that the device builder knows besides the graph. It enters the cache key, so a model that was built for
// one set of capabilities never serves another.

namespace ggml_openvino::device {

struct Capabilities {
    /// Every size is padded to a bucket, as an NPU needs. This alone tells `static` from `portable`.
    bool static_shapes = false;
    /// The device can read f16 at all.
    bool f16 = true;
    /// Its plugin keeps E2M1 weights compressed. The GPU plugin of OpenVINO 2026.5 expands them to f32.
    bool fp4 = true;
    /// Its plugin takes E4M3 weights. That GPU plugin fails to build its kernel for them, on an NVIDIA card
    /// at least.
    bool fp8 = true;
    /// Its compressed matmuls pass a NaN on. The CPU plugin of OpenVINO 2026.5 rounds one to 0 where it has
    /// VNNI.
    bool keeps_nan = true;
};

}  // namespace ggml_openvino::device

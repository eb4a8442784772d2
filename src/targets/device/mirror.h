#pragma once

// A mirror keeps the attended part of a KV cache on the device, so that a token need send only its new rows.

#include <openvino/runtime/tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <map>

#include "graph/strided_layout.h"
#include "kernels/view.h"
#include "runtime/device.h"
#include "targets/device/write_tracker.h"

namespace ggml_openvino::device {

/// A dense view of state, held by the device from run to run. ggml's memory stays the original, which keeps
/// it in reach of a refused op; of the copy, only what has been written since is sent again.
class Mirror {
public:
    /// All that makes two mirrors the same.
    struct Subject {
        kernels::View source;  ///< With its axes in the dense view's order.
        graph::Index sizes;    ///< Of the copy, padding included.
        formats::Format carrier;

        bool operator==(const Subject& other) const;
    };

    /// `root` and `layout` say where the source's elements are.
    Mirror(const runtime::Device& device, const Subject& subject, const std::byte* root,
           const graph::StridedLayout& strided);

    [[nodiscard]] const Subject& subject() const { return subject_; }

    void changed(ByteRange bytes);

    /// The copy, brought up to date.
    const ov::Tensor& refreshed();

    std::uint64_t last_run = 0;  ///< For its users, who drop mirrors that they no longer use.

private:
    struct Box {
        graph::Index first;
        graph::Index last;
    };

    void send(const Box& box);

    Subject subject_;
    const std::byte* root_;
    graph::StridedLayout strided_;
    ov::Tensor copy_;
    bool all_stale_ = true;
    std::map<std::int64_t, Box> stale_;  ///< By outermost index, since each sequence writes elsewhere.
};

}  // namespace ggml_openvino::device

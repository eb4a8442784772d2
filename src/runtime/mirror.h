#pragma once

#include <openvino/runtime/tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <map>

#include "graph/lattice.h"
#include "kernels/view.h"
#include "runtime/ledger.h"

namespace ggml_openvino::runtime {

class Device;

/// A window on state, held by the device from run to run. ggml's memory stays the original, which keeps it
/// in reach of ggml's CPU backend; of the copy, only what has been written since is sent again.
class Mirror {
public:
    /// All that makes two mirrors the same.
    struct Subject {
        kernels::View source;  ///< With its axes in the window's order.
        graph::Index sizes;    ///< Of the copy, padding included.
        kernels::Format carrier;

        bool operator==(const Subject& other) const;
    };

    /// `root` and `lattice` say where the source's elements are.
    Mirror(const Device& device, const Subject& subject, const std::byte* root,
           const graph::Lattice& lattice);

    [[nodiscard]] const Subject& subject() const { return subject_; }

    void changed(Region bytes);

    /// The copy, brought up to date.
    const ov::Tensor& refreshed();

    std::uint64_t last_run = 0;  ///< For its users, who drop mirrors that they no longer feed.

private:
    struct Box {
        graph::Index first;
        graph::Index last;
    };

    void send(const Box& box);

    Subject subject_;
    const std::byte* root_;
    graph::Lattice lattice_;
    ov::Tensor copy_;
    bool all_stale_ = true;
    std::map<std::int64_t, Box> stale_;  ///< By outermost index, since each sequence writes elsewhere.
};

}  // namespace ggml_openvino::runtime

#pragma once

// The table of the ggml ops that run as kernels. One row tells the builder when to use a kernel, and the
// interpreter how to call it.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "graph/graph.h"
#include "kernels/parallel/machine.h"
#include "kernels/view.h"
#include "targets/cpu/patterns.h"

namespace ggml_openvino::cpu {

/// An instruction, with its operands found in memory.
struct KernelCall {
    const kernels::Machine& machine;
    const graph::Operation& op;
    std::span<const std::optional<kernels::View>> sources;
    std::span<const kernels::View> results;

    /// Throws if the source is absent.
    [[nodiscard]] const kernels::View& source(std::size_t index) const;

    [[nodiscard]] std::optional<kernels::View> optional_source(std::size_t index) const {
        return index < sources.size() ? sources[index] : std::nullopt;
    }

    [[nodiscard]] const kernels::View& result() const { return results.front(); }
};

/// How a kernel takes part in a fusion group.
enum class Fusion : std::uint8_t {
    anchor,    ///< A matmul, an attention or a scan. A group has at most one.
    epilogue,  ///< Used only on state or on what a kernel has made. Anywhere else, OpenVINO's ops are as
               ///< good.
    any,       ///< Always used, in whichever group is open.
};

struct Kernel {
    std::string_view op;  ///< ggml's name.
    Fusion fusion = Fusion::any;
    void (*run)(const KernelCall&) = nullptr;
    bool (*accepts)(const graph::Signature&) = nullptr;  ///< If it covers only some uses of the op.
    std::uint8_t sources = graph::max_sources;           ///< How many of the node's it reads.
    std::optional<std::uint8_t> f32_source{};            ///< One that must be converted to f32 first.
    /// Builds the instruction, if that is not simply the node.
    void (*pattern)(CpuBuilder&, lower::Lowering&, const graph::Node&) = nullptr;
    bool streams_weights = false;  ///< It reads all of each weight, in order, so they are worth prefetching.
    std::string_view label{};      ///< What users see in a profile, if not the op's name in lower case.

    [[nodiscard]] std::string profile_name() const;
};

std::span<const Kernel> kernel_table();

/// Null if the op has no kernel.
const Kernel* find_kernel(const graph::Operation& op);

/// Throws if it has none.
const Kernel& kernel_for(const graph::Operation& op);

}  // namespace ggml_openvino::cpu

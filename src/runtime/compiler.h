#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/settings.h"
#include "graph/capture.h"
#include "graph/history.h"
#include "lower/lower.h"
#include "runtime/device.h"
#include "runtime/identity.h"
#include "runtime/program.h"
#include "store/store.h"

namespace ggml_openvino::runtime {

/// Makes programs: from the disk cache where it can, else by compiling and storing them.
class Compiler {
public:
    Compiler(const Device& device, const Settings& settings);

    /// A program whose guards hold for the capture. It is compiled to serve `history` too.
    [[nodiscard]] std::shared_ptr<Program> obtain(const graph::Capture& capture, const Identity& identity,
                                                  graph::History history, int threads) const;

private:
    struct Request {
        const graph::Capture& capture;
        const Identity& identity;
        graph::History history;
        int threads;
        store::Key key;
        std::string miss;  ///< Why the last look-up found nothing.
    };

    /// Whether the entry's guards hold. If not, the request learns from it.
    static bool fits(Request& request, std::span<const std::byte> manifest);

    [[nodiscard]] lower::Lowered build(const Request& request, graph::Assumptions& assumptions) const;
    void release_weights(const graph::Capture& capture) const;
    std::shared_ptr<Program> load(Request& request) const;
    std::shared_ptr<Program> compile(Request& request) const;

    const Device& device_;
    const Settings& settings_;
    std::optional<store::Store> store_;
};

}  // namespace ggml_openvino::runtime

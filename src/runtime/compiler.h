#pragma once

// Where a program comes from when none that is live will do.

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/settings.h"
#include "graph/capture.h"
#include "graph/shape_profile.h"
#include "lower/lower.h"
#include "runtime/program.h"
#include "store/store.h"

namespace ggml_openvino::runtime {

/// Makes programs: from the disk cache where it can, else by compiling and storing them.
class Compiler {
public:
    Compiler(Target& target, const Settings& settings);

    /// A program whose guards hold for the capture. It is compiled to serve `profile` too.
    [[nodiscard]] std::shared_ptr<Program> obtain(const graph::Capture& capture, const ProgramKey& key,
                                                  graph::ShapeProfile profile, int threads) const;

private:
    struct Search {
        const graph::Capture& capture;
        const ProgramKey& key;
        graph::ShapeProfile profile;
        int threads;
        store::Key entry_key;
        std::string miss;  ///< Why the last look-up found nothing.
    };

    /// Whether the entry's guards hold. If not, the search learns from it.
    static bool fits(Search& search, std::span<const std::byte> manifest);

    [[nodiscard]] lower::Lowered build(const Search& search, graph::Assumptions& assumptions) const;
    std::shared_ptr<Program> load(Search& search) const;
    std::shared_ptr<Program> compile(Search& search) const;

    Target& target_;
    const Settings& settings_;
    std::optional<store::Store> store_;
};

}  // namespace ggml_openvino::runtime

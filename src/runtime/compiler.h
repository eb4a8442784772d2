#pragma once

// Where a program comes from when none that is live will do.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/settings.h"
#include "graph/capture.h"
#include "graph/shape_profile.h"
#include "lower/lower.h"
#include "runtime/program.h"
#include "store/store.h"

namespace ggml_openvino::runtime {

/// Which of the different pieces of a split is wanted, counted from 1 in order of their first use.
struct Progress {
    int part = 1;
    int parts = 1;
};

/// Makes programs. The caller loads, and failing that awaits its turn, loads again, and only then compiles.
class Compiler {
public:
    /// The hunt for one program, whose guards hold for the capture. It is compiled to serve `profile` too.
    struct Search {
        const graph::Capture& capture;
        const ProgramKey& key;
        graph::ShapeProfile profile;
        int threads;
        store::Key entry_key;
        std::string miss;  ///< Why the last look-up found nothing.
        std::vector<store::Entry>
            rejected;  ///< By the last look-up, as they failed to import. Without their bytes.
    };

    Compiler(Target& target, const Settings& settings);

    [[nodiscard]] Search begin(const graph::Capture& capture, const ProgramKey& key,
                               graph::ShapeProfile profile, int threads) const;

    /// From the disk cache, or null.
    [[nodiscard]] std::shared_ptr<Program> load(Search& search) const;

    /// Waits for whoever is compiling the same key, in any process. Throws if compiling is forbidden.
    [[nodiscard]] store::Lock await_turn(const Search& search) const;

    /// Also stores the program.
    [[nodiscard]] std::shared_ptr<Program> compile(Search& search, Progress progress = {}) const;

private:
    /// Whether the entry's guards hold. If not, the search learns from it.
    static bool fits(Search& search, std::span<const std::byte> manifest);

    [[nodiscard]] lower::Lowered build(const Search& search, graph::Assumptions& assumptions) const;
    void keep(const Search& search, const store::Contents& contents,
              std::unique_ptr<store::Draft> draft) const;

    Target& target_;
    const Settings& settings_;
    std::optional<store::Store> store_;
};

}  // namespace ggml_openvino::runtime

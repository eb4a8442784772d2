#pragma once

// What the plug-in has said in a host's log about how it ran a model.

#include <set>
#include <string>
#include <utility>

namespace ggml_openvino::cli {

struct PluginNotes {
    static PluginNotes in(const std::string& log);

    [[nodiscard]] bool in_f16() const;
    [[nodiscard]] bool is_requantized() const;

    /// Ops that were left to the CPU backend, each with the reason.
    std::set<std::pair<std::string, std::string>> fallbacks;
    /// How each device computes. Empty on the `cpu` target.
    std::set<std::string> arithmetic;
    /// The fused ops that have passed their trial.
    std::set<std::string> fused_ops;
    /// Of those that have not, and of results that are not finite.
    std::set<std::string> warnings;
};

}  // namespace ggml_openvino::cli

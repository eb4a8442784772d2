// The lines are those of docs/diagnostics.md.

#include "cli/plugin_notes.h"

#include <algorithm>
#include <sstream>
#include <string_view>

namespace ggml_openvino::cli {
namespace {

constexpr auto npos = std::string::npos;

bool any_has(const std::set<std::string>& lines, std::string_view mark) {
    return std::ranges::any_of(lines, [&](const std::string& line) { return line.find(mark) != npos; });
}

void take_note(PluginNotes& notes, const std::string& message) {
    constexpr std::string_view refused = " is left to the CPU backend: ";
    constexpr std::string_view fused = "the fused op for ";
    if (const std::size_t end = message.find(refused); end != npos) {
        notes.fallbacks.emplace(message.substr(0, end), message.substr(end + refused.size()));
    } else if (const std::size_t passed = message.find(" has passed");
               passed != npos && message.starts_with(fused)) {
        notes.fused_ops.insert(message.substr(fused.size(), passed - fused.size()));
    } else if (message.find("so its plain form is used") != npos ||
               message.starts_with("some results are not finite")) {
        notes.warnings.insert(message);
    } else if (message.find(" computes in f") != npos) {
        notes.arithmetic.insert(message);
    }
}

}  // namespace

PluginNotes PluginNotes::in(const std::string& log) {
    constexpr std::string_view prefix = "ggml-openvino: ";
    PluginNotes notes;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        if (const std::size_t start = line.find(prefix); start != npos) {
            take_note(notes, line.substr(start + prefix.size()));
        }
    }
    return notes;
}

bool PluginNotes::in_f16() const {
    return any_has(arithmetic, " computes in f16");
}

bool PluginNotes::is_requantized() const {
    return any_has(arithmetic, " requantized ");
}

}  // namespace ggml_openvino::cli

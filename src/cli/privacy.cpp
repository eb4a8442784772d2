// The known folders go first, the longest of them first. Then so does whatever else looks like one.

#include "cli/privacy.h"

#include <algorithm>
#include <cctype>
#include <functional>

#include "cli/quoting.h"

namespace ggml_openvino::cli {
namespace {

constexpr std::string_view mark = "...";

/// What may stand before a path.
constexpr std::string_view borders = " \t\n'\"=:,;()[]";

bool is_border(const std::string& text, std::size_t at) {
    return at >= text.size() || borders.find(text[at]) != std::string_view::npos;
}

void hide(std::string& text, const std::string& folder) {
    for (auto at = text.find(folder); at != std::string::npos; at = text.find(folder, at + 1)) {
        const std::size_t end = at + folder.size();
        // A relative one could also be a plain word.
        const bool ends = text[end] == '/' || (folder.starts_with('/') &&
                                               std::isalnum(static_cast<unsigned char>(text[end])) == 0);
        if (is_border(text, at - 1) && ends) {
            text.replace(at, folder.size(), mark);
        }
    }
}

}  // namespace

std::string without_folders(std::string text, std::vector<std::string> folders) {
    std::ranges::sort(folders, std::greater(), [](const std::string& folder) { return folder.size(); });
    for (std::string& folder : folders) {
        folder.erase(folder.find_last_not_of('/') + 1);
        if (folder.find_first_not_of("./") != std::string::npos) {
            hide(text, folder);
            if (const std::string quoted = shell_line({folder}); quoted != folder) {
                hide(text, quoted.substr(1, quoted.size() - 2));
            }
        }
    }
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view word = std::string_view(text).substr(at, text.find_first_of(borders, at) - at);
        const std::size_t last = word.rfind('/');
        const bool is_path = word.find_first_not_of(".~") == word.find('/');
        if (is_border(text, at - 1) && last != std::string_view::npos && last > 0 && is_path) {
            text.replace(at, last, mark);
        }
    }
    return text;
}

}  // namespace ggml_openvino::cli

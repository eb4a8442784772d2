// A dollar or a quote may also be part of a name, so only what can hardly be one is refused.

#include "base/typed_path.h"

#include <string>
#include <system_error>

#include "base/error.h"
#include "base/text.h"

namespace ggml_openvino {
namespace {

namespace fs = std::filesystem;

std::string with_home(std::string_view text, const os::Environment& environment) {
    for (const std::string_view mark : {"~", "$HOME", "${HOME}"}) {
        if (text.substr(0, text.find('/')) == mark) {
            const auto home = environment.find("HOME");
            if (home == environment.end() || trimmed(home->second).empty()) {
                throw Error("'{}' needs HOME, which is not set; give the full path", text);
            }
            return fmt::format("{}{}", trimmed(home->second), text.substr(mark.size()));
        }
    }
    if (text.starts_with('~')) {
        throw Error("'{}' names a home folder by its user; give the full path", text);
    }
    return std::string(text);
}

bool has_variable(std::string_view path, const os::Environment& environment) {
    if (path.starts_with('$') || (path.starts_with('%') && path.find('%', 1) != std::string_view::npos)) {
        return true;
    }
    for (auto at = path.find('$'); at != std::string_view::npos; at = path.find('$', at + 1)) {
        const std::string_view rest = path.substr(at + 1);
        const std::string_view name =
            rest.substr(0, rest.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"));
        const bool is_variable = rest.starts_with('{') || rest.starts_with('(') ||
                                 environment.contains(name) || (name.size() > 1 && path[at - 1] == '/');
        if (std::error_code ignored;
            is_variable && !fs::exists(path.substr(0, path.find('/', at)), ignored)) {
            return true;
        }
    }
    return false;
}

}  // namespace

fs::path parse_path(std::string_view text, const os::Environment& environment) {
    if (starts_with_quote(text) || text.ends_with('"')) {
        throw Error("'{}' has a quote that does not enclose all of it; give the path alone", text);
    }
    const std::string path = with_home(text, environment);
    if (has_variable(path, environment)) {
        throw Error("'{}' has a variable, which no shell has expanded; give the full path", text);
    }
    return fs::absolute(path);
}

}  // namespace ggml_openvino

// The release that is installed is read from the names of its libraries.

#include "cli/openvino_release.h"

#include <optional>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

#include "base/error.h"
#include "os/library.h"

namespace ggml_openvino::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view needed = NEEDED_OPENVINO;

/// Where an installed plug-in looks: in the wheel next to its own, and on the loader's path.
std::vector<fs::path> library_folders(const fs::path& plugin, const Environment& environment) {
    std::vector<fs::path> folders{plugin.parent_path() / "../openvino/libs"};
    const auto variable = environment.find("LD_LIBRARY_PATH");
    std::istringstream list(variable != environment.end() ? variable->second : "");
    for (std::string folder; std::getline(list, folder, ':');) {
        folders.emplace_back(folder);
    }
    return folders;
}

/// The library of release 2026.4.1 is libopenvino.so.2641.
std::optional<std::string> release_in(const fs::path& folder) {
    static const std::regex soname(R"(libopenvino\.so\.(\d\d)(\d)(\d))");
    std::error_code ignored;
    for (const fs::directory_entry& file : fs::directory_iterator(folder, ignored)) {
        if (const std::string name = file.path().filename(); std::regex_match(name, soname)) {
            return std::regex_replace(name, soname, "20$1.$2.$3");
        }
    }
    return std::nullopt;
}

}  // namespace

void check_openvino_release(const fs::path& plugin, const Environment& environment) {
    for (const fs::path& folder : library_folders(plugin, environment)) {
        // Beside another release the plug-in may still find its own, or fail for some other reason.
        if (const std::optional<std::string> found = release_in(folder);
            found && *found != needed && !os::Library::open(plugin.c_str()) &&
            std::string_view(os::Library::last_error()).starts_with("libopenvino.so")) {
            throw Error(
                "the plug-in needs OpenVINO {0}, and this environment has {1}; run 'pip install "
                "openvino=={0}'",
                needed, *found);
        }
    }
}

}  // namespace ggml_openvino::cli

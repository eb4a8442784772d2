// A line of /proc/self/cgroup is `number:controllers:path`. The second version's has no controllers.

#include "os/control_groups.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>
#include <string>

namespace ggml_openvino::os {

namespace fs = std::filesystem;

std::vector<ControlGroup> control_groups(const fs::path& root, std::string_view controller) {
    std::vector<ControlGroup> groups;
    std::ifstream file(root / "proc/self/cgroup");
    for (std::string number, controllers, path; std::getline(file, number, ':') &&
                                                std::getline(file, controllers, ':') &&
                                                std::getline(file, path);) {
        if (controllers.empty() ||
            fmt::format(",{},", controllers).find(fmt::format(",{},", controller)) != std::string::npos) {
            // A container may see its own group as the topmost.
            groups.push_back({root / "sys/fs/cgroup" / controllers, controllers.empty()});
            for (const fs::path& step : fs::path(path).relative_path()) {
                groups.push_back({groups.back().folder / step, controllers.empty()});
            }
        }
    }
    return groups;
}

std::optional<std::size_t> number_in(const fs::path& path, std::string_view label) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (std::size_t number = 0;
            line.starts_with(label) && std::istringstream(line.substr(label.size())) >> number) {
            return number;
        }
    }
    return std::nullopt;
}

}  // namespace ggml_openvino::os

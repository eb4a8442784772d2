// A line of Linux's /proc/self/maps is: start-end access offset device inode path

#include "os/mappings.h"

#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

namespace ggml_openvino::os {

std::vector<FileMapping> file_mappings() {
    constexpr std::string_view removed = " (deleted)";
    std::vector<FileMapping> found;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        if (const std::size_t path = line.find('/'); path != std::string::npos) {
            FileMapping& mapping = found.emplace_back();
            char dash = 0;
            std::istringstream(line) >> std::hex >> mapping.start >> dash >> mapping.end;
            mapping.file =
                line.substr(path, line.size() - path - (line.ends_with(removed) ? removed.size() : 0));
        }
    }
    return found;
}

}  // namespace ggml_openvino::os

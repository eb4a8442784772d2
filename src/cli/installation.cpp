// docs/hosts.md says what each variable that is set here is for.

#include "cli/installation.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "base/error.h"
#include "cli/openvino_release.h"
#include "os/library.h"

namespace ggml_openvino::cli {
namespace {

namespace fs = std::filesystem;

fs::path library(const char* name) {
    const fs::path own = os::own_program().parent_path();
    for (const fs::path& folder : {own, own / INSTALLED_LIBRARIES}) {
        if (fs::exists(folder / name)) {
            return (folder / name).lexically_normal();
        }
    }
    throw Error("cannot find {} from {}; install ggml-openvino again", name, own.string());
}

void append(std::string& list, const std::string& item) {
    list += list.empty() ? item : ':' + item;
}

/// Naming devices would cut off the RPC servers that the user adds.
bool chooses_devices(const Words& command, const Environment& environment) {
    const auto is_choice = [](const std::string& word) {
        return word == "-dev" || word == "--device" || word == "--rpc";
    };
    return std::ranges::any_of(command, is_choice) || environment.contains("LLAMA_ARG_DEVICE") ||
           environment.contains("LLAMA_ARG_RPC");
}

}  // namespace

std::string device_names() {
    Words names;
    while (names.size() < settings().devices.size()) {
        names.push_back(fmt::format("OPENVINO{}", names.size()));
    }
    return fmt::to_string(fmt::join(names, ","));
}

fs::path plugin_path() {
    return library(plugin_name);
}

Json plugin_inventory() {
    const fs::path path = plugin_path();
    check_openvino_release(path, os::process_environment());
    auto* function = os::Library::open(path.c_str()).find<const char*()>("ggml_backend_openvino_inventory");
    if (function == nullptr) {
        throw Error(
            "the plug-in does not load: {}; install the OpenVINO that it was built for beside it, or add "
            "that one's libraries to LD_LIBRARY_PATH",
            os::Library::last_error());
    }
    return Json::parse(function());
}

void add_preload(Environment& environment) {
    check_openvino_release(plugin_path(), environment);
    const fs::path path = library("ggml-openvino-preload.so");
    if (path.string().find_first_of(":;") != std::string::npos) {
        throw Error(
            "the loader cannot take a path with ':' or ';', such as {}; install ggml-openvino elsewhere",
            path.string());
    }
    // LD_PRELOAD splits at spaces too, and the search path does not.
    const bool has_space = path.string().find(' ') != std::string::npos;
    if (has_space) {
        append(environment["LD_LIBRARY_PATH"], path.parent_path());
    }
    for (const fs::path& each : {path, library("ggml-openvino-preload-1.so")}) {
        append(environment["LD_PRELOAD"], has_space ? each.filename() : each);
    }
}

Environment environment_for(const Words& command) {
    Environment environment = os::process_environment();
    add_preload(environment);
    // It holds one path. If that is another backend's, the preloaded library still brings ours.
    if (std::string& path = environment["GGML_BACKEND_PATH"]; path.empty() || path.ends_with(plugin_name)) {
        path = plugin_path();
    }
    // llama.cpp then uses no other GPU, and stops if we could not load, where it would go on without us.
    if (const std::string names = device_names(); !chooses_devices(command, environment)) {
        environment["LLAMA_ARG_DEVICE"] = names;
    }
    return environment;
}

Environment plain_environment() {
    Environment environment = os::process_environment();
    std::erase_if(environment, [](const auto& variable) {
        const auto& [name, value] = variable;
        return (name == "GGML_BACKEND_PATH" && value.ends_with(plugin_name)) ||
               (name == "LLAMA_ARG_DEVICE" && value.starts_with("OPENVINO"));
    });
    if (const auto preload = environment.find("LD_PRELOAD"); preload != environment.end()) {
        preload->second =
            std::regex_replace(preload->second, std::regex(R"([^: ]*ggml-openvino-preload[^: ]*)"), "");
    }
    return environment;
}

}  // namespace ggml_openvino::cli

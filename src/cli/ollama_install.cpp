// `ollama install` and `uninstall`. The plug-in and OpenVINO are copied, since a service's user may not read
// ours, and an upgrade must not pull them from under it. A list in the folder says which files we made.

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "base/error.h"
#include "base/size.h"
#include "cli/child.h"
#include "cli/installation.h"
#include "cli/ollama.h"
#include "cli/quoting.h"
#include "os/mappings.h"

namespace ggml_openvino::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* list_name = "installed-files.txt";
constexpr const char* partial_name = "partial";
constexpr const char* cache_variable = "GGML_OPENVINO_COMPILED_MODEL_CACHE_DIR";
constexpr auto readable = static_cast<fs::perms>(0644);
constexpr auto enterable = static_cast<fs::perms>(0755);

/// Sources, by the names of their copies.
using Parts = std::map<std::string, fs::path>;

bool is_needed(const std::string& name) {
    // Of the readers of model formats, only that of OpenVINO's own is used.
    if (name.find("_frontend") != std::string::npos) {
        return name.starts_with("libopenvino_ir_");
    }
    return name == "cache.json" ||
           (name.find(".so") != std::string::npos &&
            (name.starts_with("libopenvino") || name.starts_with("libtbb") || name.starts_with("libhwloc")));
}

/// From the folders in which the loader finds OpenVINO and TBB for the plug-in.
Parts openvino_parts() {
    std::ignore = plugin_inventory();
    std::set<fs::path> folders;
    for (const os::FileMapping& mapping : os::file_mappings()) {
        if (is_needed(mapping.file.filename())) {
            folders.insert(mapping.file.parent_path());
        }
    }
    Parts parts;
    for (const fs::path& folder : folders) {
        for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
            if (file.is_regular_file() && is_needed(file.path().filename())) {
                parts.emplace(file.path().filename(), file.path());
            }
        }
    }
    return parts;
}

std::set<std::string> listed_files(const fs::path& folder) {
    std::set<std::string> names;
    std::ifstream list(folder / list_name);
    for (std::string name; std::getline(list, name);) {
        if (!name.empty() && name.find('/') == std::string::npos) {
            names.insert(name);
        }
    }
    return names;
}

/// A server that is running keeps the file that it has mapped.
void put_in_place(const fs::path& file) {
    const fs::path partial = file.parent_path() / partial_name;
    fs::permissions(partial, readable);
    fs::rename(partial, file);
}

void write_list(const fs::path& folder, const std::set<std::string>& names) {
    std::ofstream list(folder / partial_name);
    for (const std::string& name : names) {
        list << name << '\n';
    }
    if (!list.flush()) {
        throw fs::filesystem_error("", folder, {errno, std::generic_category()});
    }
    put_in_place(folder / list_name);
}

void refuse_foreign(const fs::path& folder) {
    if (fs::exists(folder) && !fs::exists(folder / list_name) && !fs::is_empty(folder)) {
        throw Error(
            "{} was not made by 'ggml-openvino ollama install', so it is left alone; move it away first",
            folder.string());
    }
}

/// Returns the bytes copied.
std::uint64_t copy_parts(const Parts& parts, const Ollama& ollama) {
    const fs::path folder = ollama.folder();
    fs::create_directory(folder);
    fs::permissions(folder, enterable);
    // Ollama sees no backend until all is there, and `uninstall` knows each file from its start.
    const std::set<std::string> old = listed_files(folder);
    std::set<std::string> names{plugin_name};
    std::ranges::transform(parts, std::inserter(names, names.end()), &Parts::value_type::first);
    fs::remove(ollama.plugin());
    for (const std::string& name : old) {
        fs::remove(folder / name);
    }
    write_list(folder, names);

    std::uint64_t size = 0;
    const auto copy = [&](const fs::path& source, const std::string& name) {
        fs::copy_file(source, folder / partial_name, fs::copy_options::overwrite_existing);
        put_in_place(folder / name);
        size += fs::file_size(source);
    };
    for (const auto& [name, source] : parts) {
        if (const std::string real = fs::canonical(source).filename(); real != name && parts.contains(real)) {
            fs::remove(folder / name);
            fs::create_symlink(real, folder / name);
        } else {
            copy(source, name);
        }
    }
    copy(plugin_path(), plugin_name);
    return size;
}

[[noreturn]] void fail(const fs::filesystem_error& error, const Ollama& ollama, const char* command) {
    // sudo has a PATH of its own, and drops variables.
    Words again{"sudo", os::own_program(), "ollama", command, "--ollama", ollama.program()};
    if (settings().devices_are_chosen) {
        again.insert(again.end(), {"--device", os::process_environment().at("GGML_OPENVINO_DEVICE")});
    }
    const bool is_denied =
        error.code() == std::errc::permission_denied || error.code() == std::errc::operation_not_permitted;
    throw Error("cannot write to {}: {}; {}", ollama.folder().string(), error.code().message(),
                is_denied ? "type: " + shell_line(again) : "mend that, and run this command again");
}

/// Ollama's settings, and all of ours that this command was given.
Environment service_variables(const Ollama& ollama) {
    Environment variables = ollama.variables();
    for (const auto& [name, value] : os::process_environment()) {
        if (name.starts_with("GGML_OPENVINO_") && !value.empty()) {
            variables[name] = value;
        }
    }
    return variables;
}

}  // namespace

Report install_in_ollama(const Ollama& ollama) {
    settings();  // A bad one would be passed on to the service.
    refuse_foreign(ollama.folder());
    std::ignore = ollama.probe(/*with_copy=*/false);
    std::uint64_t size = 0;
    try {
        size = copy_parts(openvino_parts(), ollama);
    } catch (const fs::filesystem_error& error) {
        fail(error, ollama, "install");
    }
    const std::string ggml = ollama.probe(/*with_copy=*/true);

    Environment variables = service_variables(ollama);
    std::string unit = "[Service]\n";
    const bool has_cache =
        variables.contains(cache_variable) || variables.contains("GGML_OPENVINO_CACHE_DIR");
    if (!has_cache) {
        // systemd makes this folder for the service's user.
        variables[cache_variable] = "/var/cache/ggml-openvino";
        unit += "CacheDirectory=ggml-openvino\nCacheDirectoryMode=0700\n";
    }
    for (const auto& [name, value] : variables) {
        unit += systemd_variable(name, value) + '\n';
    }
    return {{{"folder", ollama.folder().string()},
             {"size_bytes", size},
             {"ggml", ggml},
             {"environment", variables},
             {"systemd", unit}},
            fmt::format("Installed the plug-in and OpenVINO in {} ({}).\n\n"
                        "For the service, add these lines with 'sudo systemctl edit ollama', and then run\n"
                        "'sudo systemctl restart ollama':\n\n{}\n{}"
                        "Without a service, type: ggml-openvino run -- ollama serve\n"
                        "Install again after upgrading Ollama or ggml-openvino.\n",
                        ollama.folder().string(), format_size(size), unit,
                        has_cache ? "The cache's folder must belong to the service's user.\n" : "")};
}

Report uninstall_from_ollama(const Ollama& ollama) try {
    const fs::path folder = ollama.folder();
    refuse_foreign(folder);
    const bool was_there = fs::exists(folder / list_name);
    std::string text = fmt::format("The plug-in is not installed in {}\n", folder.parent_path().string());
    if (was_there) {
        fs::remove(ollama.plugin());
        for (const std::string& name : listed_files(folder)) {
            fs::remove(folder / name);
        }
        fs::remove(folder / partial_name);
        fs::remove(folder / list_name);
        const bool is_gone = fs::is_empty(folder) && fs::remove(folder);
        text = fmt::format(
            "Removed the plug-in from {}{}.\n"
            "Take its lines out with 'sudo systemctl edit ollama', and restart Ollama. While\n"
            "OLLAMA_LLM_LIBRARY=ggml-openvino stands there, Ollama uses no GPU.\n",
            folder.string(), is_gone ? "" : ", and left the files that are not ours");
    }
    return {{{"folder", folder.string()}, {"removed", was_there}}, text};
} catch (const fs::filesystem_error& error) {
    fail(error, ollama, "uninstall");
}

}  // namespace ggml_openvino::cli

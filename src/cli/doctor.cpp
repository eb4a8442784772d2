// `doctor`: each examination adds fields, lines and problems to one report.

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/size.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/drivers.h"
#include "cli/installation.h"
#include "cli/ollama.h"
#include "cli/probe.h"
#include "cli/survey.h"
#include "os/file.h"

namespace ggml_openvino::cli {
namespace {

namespace fs = std::filesystem;

/// A problem stops the plug-in from working as it is set up. A warning does not. Both end with their remedy.
struct Chart {
    Json json = Json::object();
    std::string text;
    Words problems;
    Words warnings;

    void line(std::string_view label, const std::string& value) {
        text += fmt::format("{:<18}{}\n", label, value);
    }
};

/// A sink has no context.
Words logged;

void examine_settings(Chart& chart) {
    Json& given = chart.json["settings"] = Json::object();
    for (const auto& [name, value] : os::process_environment()) {
        if (name.starts_with("GGML_OPENVINO_")) {
            given[name] = value;
            chart.line("Setting:", fmt::format("{}={}", name, value));
        }
    }
    if (given.empty()) {
        chart.line("Settings:", "the defaults");
    }
    log::set_sink([](log::Level level, const std::string& line) {
        if (level == log::Level::error) {
            std::fputs(line.c_str(), stderr);
        } else {
            logged.emplace_back(trimmed(std::string_view(line).substr(line.find(' '))));
        }
    });
    settings();
    chart.warnings.insert(chart.warnings.end(), logged.begin(), logged.end());
}

void examine_plugin(Chart& chart) {
    const std::string path = plugin_path();
    chart.json["plugin"] = path;
    chart.line("Plug-in:", path);
    Json found = plugin_inventory();
    chart.line("OpenVINO:", found["openvino"]);
    chart.line("Instruction sets:",
               fmt::format("{}; using {}", fmt::join(found["instruction_sets"].get<Words>(), ", "),
                           found["instruction_set"].get<std::string>()));
    if (found["instruction_set"] == "reference") {
        chart.warnings.emplace_back(
            "without AVX2 the cpu target is slow; unset ONEDNN_MAX_CPU_ISA, or give a virtual machine the "
            "host's CPU model");
    }
    for (const Json& device : found["devices"]) {
        chart.line(
            "Device:",
            fmt::format("{}: {}{}", device["name"].get<std::string>(),
                        device["description"].get<std::string>(),
                        device["driver"].is_null() ? "" : ", driver " + device["driver"].get<std::string>()));
    }
    std::ranges::copy(found["problems"].get<Words>(), std::back_inserter(chart.problems));
    found.erase("problems");
    chart.json.update(found);
}

/// An NPU runs a GGUF's own forms of weights, but is made for others.
void advise_on_npu(Chart& chart) {
    const auto is_npu = [](const std::string& name) { return name.starts_with("NPU"); };
    const auto has_npu = std::ranges::any_of(settings().devices, is_npu) ||
                         std::ranges::any_of(chart.json["devices"],
                                             [&](const Json& device) { return is_npu(device["name"]); });
    if (has_npu && settings().requantize == Requantize::off) {
        chart.line("NPU:",
                   "experimental; GGML_OPENVINO_REQUANTIZE=int4 or int8 gives it the weights that Intel "
                   "recommends, at a cost that 'ggml-openvino check' measures");
    }
}

void examine_drivers(Chart& chart) {
    const Json devices = chart.json["devices"];
    Json& drivers = chart.json["drivers"] = Json::array();
    for (const auto& [kind, address, driver, remedy] : find_accelerators()) {
        drivers.push_back({{"kind", kind},
                           {"pci_address", address},
                           {"kernel_driver", driver.empty() ? Json() : Json(driver)}});
        chart.line("Driver:",
                   fmt::format("{} for the {} at {}", driver.empty() ? "none" : driver, kind, address));
        const auto is_of_kind = [prefix = kind](const Json& device) {
            return device["name"].get<std::string>().starts_with(prefix);
        };
        if (std::ranges::none_of(devices, is_of_kind)) {
            chart.warnings.push_back(
                fmt::format("OpenVINO does not see the {} at {}: {}", kind, address, remedy));
        }
    }
    if (drivers.empty()) {
        chart.line("Drivers:", "no Intel GPU or NPU on the PCI bus");
    }
}

bool can_create_in(fs::path folder) {
    std::error_code ignored;
    while (!fs::exists(folder, ignored) && folder.has_relative_path()) {
        folder = folder.parent_path();
    }
    return os::may_create_in(folder);
}

void examine_cache(Chart& chart) {
    const Settings& options = settings();
    if (!options.cache_dir) {
        chart.line("Cache:", "off");
        return;
    }
    const std::string path = *options.cache_dir;
    const auto folder = store::Folder::open(path);
    const std::vector<Finding> findings = folder ? survey(*folder, Depth::head) : std::vector<Finding>();
    std::uint64_t size = 0;
    std::size_t unusable = 0;
    for (const Finding& finding : findings) {
        size += finding.file.size;
        unusable += finding.fault ? 1 : 0;
    }
    chart.json["cache"] = {{"folder", path}, {"entry_count", findings.size()}, {"size_bytes", size}};
    chart.line("Cache:",
               fmt::format("{}: {} of {}", path, format_size(size), format_size(options.cache_max_size)));
    if (unusable > 0) {
        chart.warnings.push_back(fmt::format(
            "{} of the cache's entries cannot be used; run 'ggml-openvino cache prune'", unusable));
    }
    if (options.cache_only && findings.size() == unusable) {
        throw Error(
            "the cache is empty, and GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY forbids compiling; run "
            "'ggml-openvino warm MODEL'");
    }
    if (!options.cache_only && !can_create_in(path)) {
        chart.warnings.push_back(
            fmt::format("{} cannot be written, so each start compiles what it lacks; set "
                        "GGML_OPENVINO_COMPILED_MODEL_CACHE_DIR",
                        path));
    }
}

std::string examine_ollama(Chart& chart, const Ollama& ollama, Json& host) {
    host["installed"] = ollama.has_plugin();
    if (ollama.has_plugin() && read_file(ollama.plugin()) != read_file(plugin_path())) {
        chart.warnings.emplace_back(
            "Ollama has another build of the plug-in; run 'ggml-openvino ollama install'");
    }
    std::string ggml = ollama.probe(ollama.has_plugin());
    if (!ollama.has_plugin()) {
        chart.warnings.emplace_back(
            "Ollama does not have the plug-in yet; run 'ggml-openvino ollama install', or start it with "
            "'ggml-openvino run -- ollama serve'");
    }
    return ggml;
}

/// Returns why it cannot load the plug-in, if so.
std::optional<std::string> examine_host(Chart& chart, const std::string& name) {
    Json host{{"name", name}, {"can_load", false}, {"ggml", nullptr}};
    std::optional<std::string> fault;
    try {
        const std::optional<fs::path> program =
            fs::is_regular_file(name) ? fs::absolute(name) : os::find_program(name);
        const std::string ggml = program && Ollama::is_program(*program)
                                     ? examine_ollama(chart, Ollama(*program), host)
                                     : probe_host(name);
        host.update({{"can_load", true}, {"ggml", ggml}});
        chart.line("Host:", fmt::format("{} can load the plug-in: {}", name, ggml));
    } catch (const std::exception& error) {
        chart.line("Host:", fmt::format("{} cannot load the plug-in", name));
        fault = error.what();
    }
    chart.json["hosts"].push_back(host);
    return fault;
}

/// A host that the user has not asked about is no problem of theirs, since they may never use it.
void examine_hosts(Chart& chart, const std::string& named) {
    chart.json["hosts"] = Json::array();
    if (!named.empty()) {
        const std::optional<std::string> fault = examine_host(chart, named);
        chart.json["host"] = Json(chart.json["hosts"].front());
        if (fault) {
            throw Error("{}", *fault);
        }
        return;
    }
    for (const std::string& name : find_hosts()) {
        if (const std::optional<std::string> fault = examine_host(chart, name)) {
            chart.warnings.push_back(fault->starts_with(name) ? *fault : fmt::format("{}: {}", name, *fault));
        }
    }
    if (chart.json["hosts"].empty()) {
        chart.line("Hosts:",
                   "no llama-server, llama-cpp-python or Ollama found; name one with 'doctor HOST'");
    }
}

}  // namespace

Report doctor(const std::string& host) {
    Chart chart;
    // Each field is there whatever fails.
    for (const char* field : {"version", "plugin", "openvino", "instruction_sets", "instruction_set",
                              "devices", "drivers", "settings", "cache", "host", "hosts"}) {
        chart.json[field] = nullptr;
    }
    chart.json["version"] = GGML_OPENVINO_VERSION;
    chart.line("Version:", GGML_OPENVINO_VERSION);

    const auto examine = [&](const auto& examination) {
        try {
            examination(chart);
        } catch (const std::exception& error) {
            // A bad setting fails several of them.
            if (std::ranges::count(chart.problems, std::string(error.what())) == 0) {
                chart.problems.emplace_back(error.what());
            }
        }
    };
    examine(examine_plugin);
    examine(examine_drivers);
    examine(examine_settings);
    log::set_sink(nullptr);
    examine(advise_on_npu);
    examine(examine_cache);
    examine([&](Chart& same) { examine_hosts(same, host); });

    chart.json["problems"] = chart.problems;
    chart.json["warnings"] = chart.warnings;
    chart.text += '\n';
    for (const std::string& warning : chart.warnings) {
        chart.text += fmt::format("Warning: {}\n", warning);
    }
    for (const std::string& problem : chart.problems) {
        chart.text += fmt::format("Problem: {}\n", problem);
    }
    return {chart.json, chart.text + (chart.problems.empty() ? "No problems found.\n" : ""),
            chart.problems.empty()};
}

}  // namespace ggml_openvino::cli

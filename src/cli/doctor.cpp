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
#include "cli/openvino_release.h"
#include "cli/probe.h"
#include "cli/survey.h"
#include "os/file.h"
#include "os/library.h"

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
    check_openvino_release(path, os::process_environment());
    auto* function = os::Library::open(path.c_str()).find<const char*()>("ggml_backend_openvino_inventory");
    if (function == nullptr) {
        throw Error(
            "the plug-in does not load: {}; install the OpenVINO that it was built for beside it, or add "
            "that one's libraries to LD_LIBRARY_PATH",
            os::Library::last_error());
    }
    Json found = Json::parse(function());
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

void examine_host(Chart& chart, const std::string& host) {
    chart.json["host"] = {{"name", host}, {"can_load", false}, {"ggml", nullptr}};
    try {
        const std::string ggml = probe_host(host);
        chart.json["host"].update({{"can_load", true}, {"ggml", ggml}});
        chart.line("Host:", fmt::format("{} can load the plug-in: {}", host, ggml));
    } catch (const Error&) {
        chart.line("Host:", fmt::format("{} cannot load the plug-in", host));
        throw;
    }
}

}  // namespace

Report doctor(const std::string& host) {
    Chart chart;
    // Each field is there whatever fails.
    for (const char* field : {"version", "plugin", "openvino", "instruction_sets", "instruction_set",
                              "devices", "drivers", "settings", "cache", "host"}) {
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
    examine(examine_cache);
    if (!host.empty()) {
        examine([&](Chart& same) { examine_host(same, host); });
    }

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

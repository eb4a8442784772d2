// One table lists every setting with its parser and its help. The manual's table is made from it too.

#include "base/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "base/error.h"
#include "base/in_tree.h"
#include "base/log.h"
#include "base/size.h"
#include "base/text.h"
#include "base/typed_path.h"

namespace ggml_openvino {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "GGML_OPENVINO_";

std::string_view value_of(std::string_view variable, const Environment& environment) {
    const auto found = environment.find(variable);
    return found == environment.end() ? std::string_view() : unquoted(found->second);
}

std::optional<fs::path> default_cache_dir(const Environment& environment) {
    // The XDG specification says to ignore a relative path.
    if (const fs::path base = value_of("XDG_CACHE_HOME", environment); base.is_absolute()) {
        return base / "ggml-openvino";
    }
    if (const fs::path home = value_of("HOME", environment); home.is_absolute()) {
        return home / ".cache/ggml-openvino";
    }
    log::warning(
        "the model cache is off, as neither XDG_CACHE_HOME nor HOME names a folder; set "
        "{}COMPILED_MODEL_CACHE_DIR",
        prefix);
    return std::nullopt;
}

void read_devices(Settings& into, std::string_view text, const Environment& environment) {
    into.devices_are_chosen = !value_of("GGML_OPENVINO_DEVICE", environment).empty();
    for (const std::string_view device : items(text)) {
        if (device.empty()) {
            throw Error("'{}' has an empty item; give a list such as GPU.0,GPU.1", text);
        }
        // OpenVINO numbers the devices of a kind, and takes a number for the one CPU too.
        into.devices.push_back(upper_case(device) == "CPU.0" ? "CPU" : upper_case(device));
    }
}

void read_properties(Settings& into, std::string_view text, const Environment& /*environment*/) {
    for (const std::string_view item : items(text)) {
        if (item.empty()) {
            continue;
        }
        const std::size_t equals = item.find('=');
        if (equals == 0 || equals == std::string_view::npos) {
            throw Error("'{}' is not KEY=VALUE; give a list such as INFERENCE_PRECISION_HINT=f16", item);
        }
        into.properties[upper_case(trimmed(item.substr(0, equals)))] = unquoted(item.substr(equals + 1));
    }
}

void read_npu_options(Settings& into, std::string_view text, const Environment& /*environment*/) {
    // Other devices reject the property.
    if (std::ranges::all_of(into.devices,
                            [](const std::string& device) { return device.starts_with("NPU"); })) {
        into.properties.try_emplace("NPU_COMPILATION_MODE_PARAMS", text);
    } else {
        log::warning("{}NPU_COMPILE_CONFIG is not needed: it applies only if every device is an NPU", prefix);
    }
}

/// In the order of `TargetKind`.
constexpr auto target_names = std::to_array<std::string_view>({"cpu", "portable", "static"});

void read_target(Settings& into, std::string_view text, const Environment& /*environment*/) {
    const auto* found = std::ranges::find(target_names, lower_case(text));
    if (found == target_names.end()) {
        throw Error("'{}' is not a target; use {} or {}", text,
                    fmt::join(target_names.begin(), target_names.end() - 1, ", "), target_names.back());
    }
    into.target = static_cast<TargetKind>(found - target_names.begin());
}

void read_requantize(Settings& into, std::string_view text, const Environment& /*environment*/) {
    const std::string form = lower_case(text);
    if (form == "int4" || form == "int8") {
        into.requantize = form == "int4" ? Requantize::int4 : Requantize::int8;
    } else if (as_switch(text) != false) {
        throw Error("'{}' is not a form of weights; use int4, int8 or off", text);
    }
}

void read_cache_dir(Settings& into, std::string_view text, const Environment& environment) {
    const std::optional<bool> on = as_switch(text);
    if (!on) {
        into.cache_dir = parse_path(text, environment);
    } else if (*on) {
        into.cache_dir = default_cache_dir(environment);
    }
}

void read_cache_max_size(Settings& into, std::string_view text, const Environment& /*environment*/) {
    into.cache_max_size = parse_size(text);
}

void read_stats(Settings& into, std::string_view text, const Environment& environment) {
    const std::optional<bool> on = as_switch(text);
    if (!on) {
        into.stats = parse_path(text, environment);
    } else if (*on) {
        throw Error("'{}' names no file; give a path such as stats.json", text);
    }
}

void read_verbosity(Settings& into, std::string_view text, const Environment& /*environment*/) {
    // In the order of `Verbosity`.
    constexpr auto names = std::to_array<std::string_view>({"quiet", "normal", "verbose"});
    const auto* found = std::ranges::find(names, lower_case(text));
    if (found == names.end()) {
        throw Error("'{}' is no verbosity; use quiet, normal or verbose", text);
    }
    into.verbosity = static_cast<Verbosity>(found - names.begin());
}

template <bool Settings::* member>
void read_switch(Settings& into, std::string_view text, const Environment& /*environment*/) {
    std::optional<bool> on = as_switch(text);
    // The in-tree backend's switches are integers, and on if positive.
    int number = 0;
    if (const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        error == std::errc() && rest == text.data() + text.size()) {
        on = number > 0;
    }
    if (!on) {
        throw Error("'{}' is neither on nor off; use 1, true, on or yes, or 0, false, off or no", text);
    }
    into.*member = *on;
}

struct Setting {
    std::string_view name;
    std::string_view fallback;  ///< Read in place of an unset value, unless it is empty.
    void (*read)(Settings& into, std::string_view text, const Environment& environment);
    std::string_view meaning;
    std::string_view alias = {};
};

constexpr auto table = std::to_array<Setting>({
    {"DEVICE", "CPU", read_devices,
     "The OpenVINO device: `CPU`, `GPU`, `GPU.N` or `NPU`. A list such as `GPU.0,GPU.1` gives `OPENVINO0`, "
     "`OPENVINO1` and so on."},
    {"TARGET", "", read_target,
     "How graphs are lowered: `cpu`, `portable` or `static`. If unset, the device decides."},
    {"PROPERTIES", "", read_properties, "OpenVINO properties for every program, as `KEY=VALUE,KEY=VALUE`."},
    {"REQUANTIZE", "off", read_requantize,
     "`int4` or `int8` trades accuracy for the form of weights that Intel recommends for a GPU or an NPU. "
     "The `cpu` target has no use for it."},
    {"NPU_COMPILE_CONFIG", "", read_npu_options,
     "Options for the NPU's compiler: the property `NPU_COMPILATION_MODE_PARAMS`."},
    {"COMPILED_MODEL_CACHE_DIR", "on", read_cache_dir,
     "The folder of the model cache, or `off`. `on` stands for `$XDG_CACHE_HOME/ggml-openvino`, or else "
     "`~/.cache/ggml-openvino`.",
     "CACHE_DIR"},
    {"CACHE_MAX_SIZE", "20G", read_cache_max_size,
     "The most that the model cache may hold. The least recently used entries go first."},
    {"COMPILED_MODEL_CACHE_ONLY", "0", read_switch<&Settings::cache_only>,
     "Never compile: a miss in the model cache is an error."},
    {"STATS", "", read_stats,
     "A file that gets the process's counters as JSON, rewritten after each graph. A further process writes "
     "`NAME.<pid>.json` beside it."},
    {"VERBOSITY", "normal", read_verbosity,
     "What goes to standard error whatever the host's log level. `normal`: a line for each model and each "
     "long compile. `verbose`: all notes too. `quiet`: neither."},
    {"DEBUG_INPUT", "0", read_switch<&Settings::debug_input>, "Log every input port of every run."},
    {"DEBUG_OUTPUT", "0", read_switch<&Settings::debug_output>, "Log every output port of every run."},
    {"DUMP_CGRAPH", "0", read_switch<&Settings::dump_cgraph>,
     "Write each program's captured graph to `ggml-openvino-<hash>.txt` in the working directory."},
    {"DUMP_IR", "0", read_switch<&Settings::dump_ir>,
     "Write each program's OpenVINO model to `ggml-openvino-<hash>.xml` and `.bin` in the working "
     "directory."},
    {"PROFILING", "0", read_switch<&Settings::profiling>,
     "Log the time per op type when a backend is freed."},
    {"LOG_UNSUPPORTED_OPS", "0", read_switch<&Settings::log_unsupported_ops>,
     "Log every refused op as a warning, rather than the first of each kind as a note."},
});

std::string variable(std::string_view name) {
    return fmt::format("{}{}", prefix, name);
}

void read(const Setting& setting, Settings& into, const Environment& environment) {
    std::string source = variable(setting.name);
    if (value_of(source, environment).empty() && !setting.alias.empty()) {
        source = variable(setting.alias);
    }
    const std::string_view given = value_of(source, environment);
    const std::string_view text = given.empty() ? setting.fallback : given;
    try {
        if (!text.empty()) {
            setting.read(into, text, environment);
        }
    } catch (const std::runtime_error& error) {
        throw Error("{}: {}", source, error.what());
    }
}

void warn_of_other_names(const Environment& environment) {
    std::vector<std::string> known;
    for (const Setting& setting : table) {
        known.push_back(variable(setting.name));
        if (!setting.alias.empty()) {
            known.push_back(variable(setting.alias));
        }
    }
    for (const auto& [given, value] : environment) {
        const std::string upper = upper_case(given);
        if (!upper.starts_with(prefix) || trimmed(value).empty()) {
            continue;
        }
        if (const auto verdict = in_tree_verdict(std::string_view(given).substr(prefix.size()))) {
            log::warning("{} is {}", given, *verdict);
            continue;
        }
        const std::string nearest = std::ranges::min(
            known, {}, [&](const std::string& other) { return edit_distance(upper, other); });
        if (nearest != given) {
            log::warning("{} is not a setting and is ignored; the nearest is {}", given, nearest);
        }
    }
}

std::string meaning_with_alias(const Setting& setting) {
    return setting.alias.empty()
               ? std::string(setting.meaning)
               : fmt::format("{} `{}` is an alias.", setting.meaning, variable(setting.alias));
}

/// Markdown as an indented paragraph for a terminal.
std::string paragraph(std::string text) {
    constexpr std::size_t width = 74;
    std::erase(text, '`');
    std::string lines;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = rest.size() <= width ? rest : rest.substr(0, rest.rfind(' ', width));
        lines += fmt::format("      {}\n", line);
        rest = trimmed(rest.substr(line.size()));
    }
    return lines;
}

}  // namespace

std::string_view name(TargetKind target) {
    return target_names.at(static_cast<std::size_t>(target));
}

TargetKind Settings::target_for(std::string_view device) const {
    if (device == "CPU") {
        return target.value_or(TargetKind::cpu);
    }
    return target.value_or(device.starts_with("NPU") ? TargetKind::static_shapes : TargetKind::portable);
}

Settings parse_settings(const Environment& environment) {
    Settings parsed;
    for (const Setting& setting : table) {
        read(setting, parsed, environment);
    }
    if (parsed.cache_only && !parsed.cache_dir) {
        throw Error(
            "{0}COMPILED_MODEL_CACHE_ONLY is on but the model cache is off; set {0}COMPILED_MODEL_CACHE_DIR "
            "to a folder",
            prefix);
    }
    warn_of_other_names(environment);
    return parsed;
}

const Settings& settings() {
    // Never destroyed, since hosts free backends in their own static destructors.
    static const auto* const parsed = new Settings(parse_settings(os::process_environment()));
    return *parsed;
}

std::string settings_help() {
    std::string help = "Settings, read from the environment, with their defaults:\n";
    for (const Setting& setting : table) {
        help += fmt::format("  {}={}\n{}", variable(setting.name), setting.fallback,
                            paragraph(meaning_with_alias(setting)));
    }
    return help;
}

std::string settings_markdown() {
    std::string rows = "| Variable | Default | Meaning |\n|---|---|---|\n";
    for (const Setting& setting : table) {
        rows += fmt::format("| `{}` | {} | {} |\n", variable(setting.name),
                            setting.fallback.empty() ? "unset" : fmt::format("`{}`", setting.fallback),
                            meaning_with_alias(setting));
    }
    return rows;
}

}  // namespace ggml_openvino

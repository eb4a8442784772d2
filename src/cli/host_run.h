#pragma once

// One run of a llama.cpp program on the user's model, as `check`, `warm` and `bench` need it.

#include <filesystem>
#include <string>

#include "base/settings.h"
#include "cli/child.h"
#include "cli/report.h"

namespace ggml_openvino::cli {

/// A model to try in the user's own llama.cpp, whose programs alone know what its flags mean.
struct Job {
    std::string model;
    Words flags;
    std::string llama_cpp;          ///< The folder of its programs. Empty: PATH.
    std::string model_flag = "-m";  ///< Under another, such as -hf, llama.cpp downloads the model.
    std::string device{};           ///< In place of the setting, unless it is empty.
};

/// In llama.cpp the last of two flags wins, so the job's own come after these.
Job with_defaults(Job job, const Words& defaults);

/// One of the job's llama.cpp. Throws if it is missing.
std::filesystem::path host_program(const Job& job, const std::string& name);

/// Where a job's program runs with the plug-in, and leaves its log and counters.
class HostRun {
public:
    /// Throws if the model or the program is missing.
    HostRun(const Job& job, const std::string& program);

    /// The program with the model, the job's flags, and then these. It logs the plug-in's notes.
    [[nodiscard]] Words command(const Words& last_flags) const;

    [[nodiscard]] Environment environment() const;
    [[nodiscard]] Environment environment_without_plugin() const;

    [[nodiscard]] bool has_counters() const;

    /// Those that the program has left. Throws unless the plug-in computed.
    [[nodiscard]] Json counters(const Child& ended) const;

    std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }

private:
    Words command_;
    std::string device_;
    TemporaryFolder folder_;
};

/// The value of the last "label = value" in llama.cpp's log, to the end of its line. Empty if there is none.
std::string logged_value(const std::string& log, std::string_view label);

/// The integer that it starts with, or 0.
int logged_number(const std::string& log, std::string_view label);

}  // namespace ggml_openvino::cli

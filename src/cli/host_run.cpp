// Puts together a host's command line and environment, and reads back the counters that the plug-in leaves.

#include "cli/host_run.h"

#include <cstdlib>

#include "base/error.h"
#include "base/gguf.h"
#include "base/text.h"
#include "cli/executable.h"
#include "cli/installation.h"

namespace ggml_openvino::cli {

namespace fs = std::filesystem;

constexpr const char* counters_name = "counters.json";

fs::path host_program(const Job& job, const std::string& name) {
    const auto path = os::find_program(fs::path(job.llama_cpp) / name);
    if (!path) {
        throw Error("cannot find {} in {}; name the folder of llama.cpp's programs with --llama-cpp", name,
                    job.llama_cpp.empty() ? "PATH" : job.llama_cpp);
    }
    return *path;
}

Job with_defaults(Job job, const Words& defaults) {
    job.flags.insert(job.flags.begin(), defaults.begin(), defaults.end());
    return job;
}

HostRun::HostRun(const Job& job, const std::string& program) : device_(job.device) {
    if (job.model_flag == "-m" && !is_gguf(job.model)) {
        throw Error("'{}' is no GGUF file that can be read; give the path of a model", job.model);
    }
    const fs::path path = host_program(job, program);
    refuse_static_host(path);
    command_ = {path, job.model_flag, job.model};
    command_.insert(command_.end(), job.flags.begin(), job.flags.end());
}

Words HostRun::command(const Words& last_flags) const {
    Words words = command_;
    words.insert(words.end(), last_flags.begin(), last_flags.end());
    words.insert(words.end(), {"-lv", "4"});
    return words;
}

Environment HostRun::environment() const {
    Environment environment = environment_for(command_);
    environment["GGML_OPENVINO_STATS"] = folder_ / counters_name;
    if (!device_.empty()) {
        environment["GGML_OPENVINO_DEVICE"] = device_;
    }
    return environment;
}

Environment HostRun::environment_without_plugin() const {
    Environment environment = plain_environment();
    environment["GGML_OPENVINO_STATS"] = folder_ / counters_name;  // Shows if it comes in all the same.
    return environment;
}

bool HostRun::has_counters() const {
    return fs::exists(folder_ / counters_name);
}

Json HostRun::counters(const Child& ended) const {
    const fs::path path = folder_ / counters_name;
    Json found = Json::parse(read_file(path), nullptr, /*allow_exceptions=*/false);
    fs::remove(path);
    if (!found.is_object() || found.value("graphs_run", 0) == 0) {
        ended.fail(
            "computed nothing with the plug-in; look at -dev and -ngl, or run 'ggml-openvino doctor HOST'");
    }
    return found;
}

std::string logged_value(const std::string& log, std::string_view label) {
    for (auto at = log.rfind(label); at != std::string::npos && at > 0; at = log.rfind(label, at - 1)) {
        // The label may also start a longer word, or stand in a sentence.
        if (const auto sign = log.find_first_not_of(' ', at + label.size());
            sign != std::string::npos && log[sign] == '=') {
            return std::string(
                trimmed(std::string_view(log).substr(sign + 1, log.find('\n', sign) - sign - 1)));
        }
    }
    return {};
}

int logged_number(const std::string& log, std::string_view label) {
    return static_cast<int>(std::strtol(logged_value(log, label).c_str(), nullptr, 10));
}

}  // namespace ggml_openvino::cli

// Both backends round activations, and ggml's overflow f16. Where the two differ by too much, a third run
// with no such rounding tells which of them is off.

#include "cli/accuracy.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <sstream>

#include "base/error.h"
#include "base/log.h"
#include "base/size.h"
#include "cli/accuracy_limits.h"
#include "cli/plugin_notes.h"

namespace ggml_openvino::cli {
namespace {

namespace fs = std::filesystem;

/// The manual's limit for what the log says of the weights, the KV cache and the device.
double kl_limit(const std::string& log) {
    const PluginNotes notes = PluginNotes::in(log);
    if (notes.is_requantized()) {
        return std::numeric_limits<double>::infinity();
    }
    // llama.cpp keeps the token embedding for its CPU backend, which makes two splits.
    const bool split = logged_number(log, "graph splits") > 2;
    const auto has = [&](const char* mark) { return log.find(mark) != std::string::npos; };
    bool rounded = false;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        rounded |= line.find("- type ") != std::string::npos && line.find(" f32:") == std::string::npos &&
                   line.find(" f16:") == std::string::npos;
    }
    const bool coarse_cache =
        has("K (q4") || has("V (q4") || has("K (q5") || has("V (q5") || has("K (iq4") || has("V (iq4");
    const bool fine_cache = has("K (q8_0)") || has("V (q8_0)") || has("K (bf16)") || has("V (bf16)") ||
                            has("K (f8") || has("V (f8");
    const double weights =
        logged_number(log, "n_expert") > 0 ? limits::rounded_experts : limits::rounded_weights;
    return std::max({rounded ? weights : limits::f32_weights, split ? limits::split_graphs : 0,
                     fine_cache ? limits::fine_cache : 0, coarse_cache ? limits::coarse_cache : 0}) +
           (notes.in_f16() ? limits::f16_arithmetic : 0);
}

/// From a line such as "model params = 134.52 M".
std::uint64_t size_in_f32(const std::string& log) {
    double count = 0;
    char unit = 'K';
    std::istringstream(logged_value(log, "model params")) >> count >> unit;
    const auto thousands = static_cast<double>(std::string_view(" KMBT").find(unit) % 5);
    return static_cast<std::uint64_t>(sizeof(float) * count * std::pow(1000, thousands));
}

/// Where llama.cpp has put a model that it downloaded, from its line "loaded meta data with ...".
std::string loaded_file(const std::string& log) {
    constexpr std::string_view before = " tensors from ";
    const std::size_t line = log.find(before);
    const std::size_t start = line == std::string::npos ? log.size() : line + before.size();
    return log.substr(start, log.find(" (version ", start) - start);
}

/// Throws if that cannot be had.
ModelOutputs outputs_in_f32(const Job& job, const ModelOutputs& actual) {
    const TemporaryFolder folder;
    Job exact = job;
    exact.model = folder / "f32.gguf";
    exact.model_flag = "-m";
    const std::string source = job.model_flag == "-m" ? job.model : loaded_file(actual.log);
    // The folder may be memory, which the run needs too.
    if (const std::uint64_t size = size_in_f32(actual.log); size > fs::space(folder / ".").available / 2) {
        throw Error("that copy takes {}; set TMPDIR to a folder with twice as much room", format_size(size));
    }
    Child quantize({host_program(job, "llama-quantize"), "--allow-requantize", source, exact.model, "F32"},
                   os::process_environment(), folder / "log");
    if (const int status = quantize.wait(); status != 0) {
        quantize.fail(fmt::format("ended with status {}:", status));
    }
    return outputs_of_cpu_backend(exact, actual.kind, {"-ctk", "f32", "-ctv", "f32", "-fa", "off"});
}

Distance distance(const ModelOutputs& from, const ModelOutputs& to) {
    return (to.kind == OutputKind::logits ? compare : compare_vectors)(from.rows, to.rows);
}

}  // namespace

bool Accuracy::is_acceptable() const {
    if (is_within_limit() || !from_f32) {
        return is_within_limit();
    }
    // If ggml's results are not even finite, the copy takes their place.
    return from_f32->plugin <= (std::isfinite(from_f32->ggml) ? from_f32->ggml + limits::f32_weights : limit);
}

Accuracy judge(const Job& job, const ModelOutputs& actual) {
    log::info("scoring it with ggml's CPU backend");
    const ModelOutputs reference = outputs_of_cpu_backend(job, actual.kind);
    Accuracy accuracy{distance(reference, actual), kl_limit(actual.log), std::nullopt};
    if (accuracy.is_within_limit()) {
        return accuracy;
    }
    log::info("the two differ, so scoring it with a copy of the model in F32");
    try {
        const ModelOutputs exact = outputs_in_f32(job, actual);
        accuracy.from_f32 = {distance(exact, actual).mean_kl, distance(exact, reference).mean_kl};
        if (!accuracy.is_acceptable() && actual.kind == OutputKind::logits) {
            // In some builds BLAS, which rounds nothing, takes the batches of 32 or more from ggml's kernels.
            const ModelOutputs own = outputs_of_cpu_backend(job, actual.kind, {"-ub", "16"});
            accuracy.from_f32->ggml = std::max(accuracy.from_f32->ggml, distance(exact, own).mean_kl);
        }
    } catch (const Error& error) {
        log::warning("cannot tell which backend is off: {}", error.what());
    }
    return accuracy;
}

}  // namespace ggml_openvino::cli

// Hosts such as llama-bench open many streams on one model, so the process remembers whom it has greeted.

#include "backend/greeting.h"

#include <fmt/format.h>

#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "base/status_line.h"
#include "runtime/counters.h"
#include "runtime/model_label.h"

namespace ggml_openvino::backend {
namespace {

using runtime::ProgramSource;

bool is_first(const std::string& model, const runtime::Device& device) {
    static std::mutex mutex;
    // Never destroyed, since hosts may compute in their own static destructors.
    static auto* const greeted = new std::set<std::pair<std::string, std::string>>;
    const std::scoped_lock lock(mutex);
    return greeted->emplace(model, device.name()).second;
}

std::string cache_outcome(ProgramSource source, double seconds, const Settings& settings) {
    if (source == ProgramSource::compiler) {
        return fmt::format("cache {}, compiled in {:.2f} s", settings.cache_dir ? "miss" : "off", seconds);
    }
    return source == ProgramSource::disk ? fmt::format("cache hit, loaded in {:.2f} s", seconds)
                                         : "cache hit, in memory";
}

}  // namespace

void greet_at_first_run(runtime::Stream& stream, const runtime::Device& device, const Settings& settings) {
    stream.on_first_program = [&device, &settings](const graph::Capture& capture, ProgramSource source,
                                                   std::chrono::duration<double> wait) {
        const std::string model = runtime::model_label(capture);
        if (!is_first(model, device)) {
            return;
        }
        const TargetKind target = settings.target_for(device.name());
        const std::string means = target == TargetKind::cpu
                                      ? fmt::format("{} kernels", runtime::instruction_set())
                                      : fmt::format("the {} target", name(target));
        show_status(
            settings,
            fmt::format("running {} on {} ({}) with {}; {}", model.empty() ? "a model" : model, device.name(),
                        device.description(), means, cache_outcome(source, wait.count(), settings)));
    };
}

}  // namespace ggml_openvino::backend

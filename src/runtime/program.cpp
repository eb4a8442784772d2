#include "runtime/program.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "runtime/counters.h"
#include "runtime/instance.h"
#include "runtime/pages.h"

namespace ggml_openvino::runtime {
namespace {

/// One for prompts and one for generation, for each of a few contexts that run at once.
constexpr std::size_t max_idle_instances = 8;

}  // namespace

Program::Program(const Device& device, const graph::Graph& graph, Manifest manifest, Blob blob, int threads)
    : device_(device), manifest_(std::move(manifest)), blob_(std::move(blob)) {
    manifest_.samples.clear();
    idle_.push_back(take_instance(graph, threads));
    ++counters().live_programs;
}

Program::~Program() {
    --counters().live_programs;
}

const graph::Guard* Program::broken_guard(const graph::Capture& capture) const {
    return graph::first_broken(manifest_.guards, capture.graph, capture.geometry);
}

ov::CompiledModel Program::imported(int threads) {
    // Requests of one model take turns. That is better than another copy of the weights, where it has any.
    if (device_.target() == Target::cpu) {
        return device_.import(blob_, threads);
    }
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<ov::CompiledModel>& model = shared_[threads];
    if (!model) {
        model = std::make_shared<ov::CompiledModel>(device_.import(blob_, threads));
        runs_ = 0;
    }
    return *model;
}

std::unique_ptr<Instance> Program::take_instance(const graph::Graph& graph, int threads) {
    threads = device_.is_cpu() ? threads : 0;
    {
        const std::scoped_lock lock(mutex_);
        const auto found = std::find_if(idle_.rbegin(), idle_.rend(),
                                        [&](const auto& instance) { return instance->threads() == threads; });
        if (found != idle_.rend()) {
            std::unique_ptr<Instance> instance = std::move(*found);
            idle_.erase(std::next(found).base());
            return instance;
        }
    }
    return std::make_unique<Instance>(device_, imported(threads), graph, manifest_.interface, threads);
}

void Program::rest() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
    shared_.clear();
}

bool Program::is_resting() {
    const std::scoped_lock lock(mutex_);
    return idle_.empty() && shared_.empty();
}

void Program::run(const graph::Capture& capture, int threads) {
    last_use_ = std::chrono::steady_clock::now();
    // An instance that throws is not trusted again.
    std::unique_ptr<Instance> instance = take_instance(capture.graph, threads);
    instance->run(capture);
    // A plugin copies weights out of the blob when it first meets a kind of batch, so mostly early on.
    if (device_.target() != Target::cpu && std::has_single_bit(++runs_)) {
        release_pages({{blob_.bytes}});
    }

    const std::scoped_lock lock(mutex_);
    if (idle_.size() == max_idle_instances) {
        idle_.erase(idle_.begin());
    }
    idle_.push_back(std::move(instance));
}

}  // namespace ggml_openvino::runtime

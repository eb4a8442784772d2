// A program checks guards and keeps count. Its target's executable does the rest.

#include "runtime/program.h"

#include "runtime/counters.h"

namespace ggml_openvino::runtime {

Program::Program(Target& target, const graph::Graph& graph, const Manifest& manifest, const Blob& blob,
                 int threads)
    : guards_(manifest.guards),
      size_(blob.bytes.size()),
      executable_(target.load(graph, manifest.interface, blob, threads)) {
    ++counters().live_programs;
}

Program::~Program() {
    --counters().live_programs;
}

const graph::Guard* Program::broken_guard(const graph::Capture& capture) const {
    return graph::first_broken(guards_, capture.graph, capture.geometry);
}

void Program::run(const graph::Capture& capture, const RunOptions& options) {
    last_use_ = std::chrono::steady_clock::now();
    executable_->run(capture, options);
}

}  // namespace ggml_openvino::runtime

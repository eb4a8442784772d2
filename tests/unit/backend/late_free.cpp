// A host that keeps its backend in a static object, which is destroyed after all of the plug-in's and
// OpenVINO's.

#include <ggml-backend.h>
#include <ggml-cpp.h>

#include "rig/plugin.h"

namespace {

ggml_backend_ptr backend;

}  // namespace

int main() {
    using namespace ggml_openvino;
    backend.reset(ggml_backend_dev_init(rig::plugin_device(), nullptr));
    const rig::BuiltGraph built([](rig::GraphBuilder& b) { b.output(ggml_neg(b, b.input({4}))); });
    host::GgmlGraph graph = built.whole();
    return ggml_backend_graph_compute(backend.get(), reinterpret_cast<ggml_cgraph*>(&graph));
}

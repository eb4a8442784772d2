// Allocates and splits a test's graph, and measures how far two results are apart.

#include "rig/built_graph.h"

#include <ggml-alloc.h>
#include <ggml-cpu.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ggml_openvino::rig {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

double error(const std::vector<float>& expected, const std::vector<float>& actual) {
    if (expected.size() != actual.size()) {
        return infinite;
    }
    double difference = 0;
    double size = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const double wanted = expected[i];
        if (std::isfinite(wanted) && std::isfinite(actual[i])) {
            difference += (wanted - actual[i]) * (wanted - actual[i]);
            size += wanted * wanted;
        } else if (wanted != actual[i]) {
            return infinite;
        }
    }
    return difference == 0 ? 0 : difference / size;
}

}  // namespace

const host::Host& ggml() {
    static const host::Host linked{host::GgmlLibrary(reinterpret_cast<void*>(ggml_backend_load))};
    return linked;
}

ggml_tensor* smallest_graph(GraphBuilder& builder) {
    return builder.output(ggml_neg(builder, builder.input({1})));
}

BuiltGraph::BuiltGraph(const GraphSpec& spec) : allocator_(ggml_gallocr_new(ggml_backend_cpu_buffer_type())) {
    GraphBuilder small;
    smallest_graph(small);
    GGML_ASSERT(ggml_gallocr_reserve(allocator_.get(), small.graph()));

    spec(builder_);
    builder_.allocate_lasting(ggml_backend_cpu_buffer_type());
    GGML_ASSERT(ggml_gallocr_alloc_graph(allocator_.get(), builder_.graph()));
    builder_.fill();
}

int BuiltGraph::nodes() const {
    return ggml_graph_n_nodes(builder_.graph());
}

host::GgmlGraph BuiltGraph::split(int begin, int end) const {
    host::GgmlGraph part = *reinterpret_cast<const host::GgmlGraph*>(builder_.graph());
    part.nodes += begin;
    part.n_nodes = end - begin;
    part.n_leafs = 0;
    part.leafs = nullptr;
    part.uid = 0;
    return part;
}

void compute_on_cpu(host::GgmlGraph split) {
    const ggml_backend_ptr cpu(ggml_backend_cpu_init());
    ggml_backend_cpu_set_n_threads(cpu.get(), 1);
    GGML_ASSERT(ggml_backend_graph_compute(cpu.get(), reinterpret_cast<ggml_cgraph*>(&split)) ==
                GGML_STATUS_SUCCESS);
}

Results expected(const GraphSpec& spec) {
    const BuiltGraph built(spec);
    compute_on_cpu(built.whole());
    return built.results();
}

double error(const Results& expected, const Results& actual) {
    double worst = !expected.empty() && expected.size() == actual.size() ? 0 : infinite;
    for (std::size_t i = 0; i < expected.size() && worst != infinite; ++i) {
        worst = std::max(worst, error(expected[i], actual[i]));
    }
    return worst;
}

}  // namespace ggml_openvino::rig

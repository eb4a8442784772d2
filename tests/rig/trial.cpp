#include "rig/trial.h"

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
    static const host::Host linked(host::find_ggml(reinterpret_cast<void*>(ggml_backend_load)));
    return linked;
}

ggml_tensor* smallest_graph(Builder& builder) {
    return builder.output(ggml_neg(builder, builder.input({1})));
}

Trial::Trial(const Recipe& recipe) : allocator_(ggml_gallocr_new(ggml_backend_cpu_buffer_type())) {
    Builder small;
    smallest_graph(small);
    GGML_ASSERT(ggml_gallocr_reserve(allocator_.get(), small.graph()));

    recipe(builder_);
    builder_.allocate_lasting(ggml_backend_cpu_buffer_type());
    GGML_ASSERT(ggml_gallocr_alloc_graph(allocator_.get(), builder_.graph()));
    builder_.fill();
}

int Trial::nodes() const {
    return ggml_graph_n_nodes(builder_.graph());
}

host::Graph Trial::split(int begin, int end) const {
    host::Graph part = *reinterpret_cast<const host::Graph*>(builder_.graph());
    part.nodes += begin;
    part.n_nodes = end - begin;
    part.n_leafs = 0;
    part.leafs = nullptr;
    part.uid = 0;
    return part;
}

void compute_on_cpu(host::Graph split) {
    const ggml_backend_ptr cpu(ggml_backend_cpu_init());
    ggml_backend_cpu_set_n_threads(cpu.get(), 1);
    GGML_ASSERT(ggml_backend_graph_compute(cpu.get(), reinterpret_cast<ggml_cgraph*>(&split)) ==
                GGML_STATUS_SUCCESS);
}

Results expected(const Recipe& recipe) {
    const Trial trial(recipe);
    compute_on_cpu(trial.whole());
    return trial.results();
}

double error(const Results& expected, const Results& actual) {
    double worst = !expected.empty() && expected.size() == actual.size() ? 0 : infinite;
    for (std::size_t i = 0; i < expected.size() && worst != infinite; ++i) {
        worst = std::max(worst, error(expected[i], actual[i]));
    }
    return worst;
}

}  // namespace ggml_openvino::rig

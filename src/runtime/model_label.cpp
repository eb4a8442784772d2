// The first weight in a model's file decides. Others may be an adapter's, or copies that the host has made.
// A graph with no weights, such as that of a context shift, belongs to the process's only model, if any.

#include "runtime/model_label.h"

#include <set>
#include <vector>

#include "base/gguf.h"
#include "os/mappings.h"

namespace ggml_openvino::runtime {
namespace {

std::string label_of_only_model(const std::vector<os::FileMapping>& mappings) {
    std::set<std::filesystem::path> files;
    std::vector<std::string> labels;
    for (const os::FileMapping& mapping : mappings) {
        if (files.insert(mapping.file).second && is_gguf(mapping.file)) {
            labels.push_back(gguf_label(mapping.file));
        }
    }
    return labels.size() == 1 ? labels.front() : "";
}

}  // namespace

std::string model_label(const graph::Capture& capture) {
    const std::vector<os::FileMapping> mappings = os::file_mappings();
    bool has_weights = false;
    for (const graph::TensorId id : capture.graph.given()) {
        if (capture.graph[id].role != graph::Role::weight) {
            continue;
        }
        has_weights = true;
        for (const os::FileMapping& mapping : mappings) {
            if (!mapping.holds(capture.bindings[static_cast<std::size_t>(id)]->data)) {
                continue;
            }
            if (std::string label = gguf_label(mapping.file); !label.empty()) {
                return label;
            }
        }
    }
    return has_weights ? "" : label_of_only_model(mappings);
}

}  // namespace ggml_openvino::runtime

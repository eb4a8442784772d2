// The log lines, dumps and profile that docs/diagnostics.md describes.

#include "runtime/diagnostics.h"

#include <fmt/ranges.h>
#include <openvino/core/graph_util.hpp>
#include <openvino/runtime/infer_request.hpp>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/settings.h"
#include "base/text.h"
#include "graph/text.h"

namespace ggml_openvino::runtime {
namespace {

template <typename Element>
std::string first_elements(const void* data, const graph::Layout& layout) {
    const bool packed = layout.nb[0] == sizeof(Element);
    const auto count = static_cast<std::size_t>(std::min<std::int64_t>(layout.ne[0], packed ? 4 : 1));
    return fmt::format(", starting {}", fmt::join(std::span(static_cast<const Element*>(data), count), " "));
}

void log_ports(std::string_view kind, const std::vector<graph::TensorId>& roots,
               const graph::Capture& capture) {
    for (std::size_t i = 0; i < roots.size(); ++i) {
        const graph::Tensor& tensor = capture.graph[roots[i]];
        const graph::Layout& layout = capture.geometry[roots[i]];
        const void* data = capture.bindings[static_cast<std::size_t>(roots[i])]->data;
        std::string values;
        if (data != nullptr && layout.elements() > 0) {
            if (tensor.type.name == "f32") {
                values = first_elements<float>(data, layout);
            } else if (tensor.type.name == "i32") {
                values = first_elements<std::int32_t>(data, layout);
            }
        }
        log::info("{} port {} of {}: {} {} at {}{}", kind, i, roots.size(), graph::name(tensor.role),
                  graph::describe(roots[i], capture), data, values);
    }
}

/// Several programs may have one key. Those after the first are numbered.
void dump(const Digest& key, std::string_view extension,
          const std::function<void(const std::string& path)>& write) {
    static std::mutex mutex;
    static auto* const counts = new std::map<std::pair<Digest, std::string_view>, int>;
    const std::scoped_lock lock(mutex);
    const int count = ++(*counts)[{key, extension}];
    const std::string path = fmt::format("ggml-openvino-{}{}.{}", key.hex(),
                                         count > 1 ? fmt::format("-{}", count) : "", extension);
    try {
        write(path);
        log::info("dumped {}", path);
    } catch (const std::exception& error) {
        log::warning("cannot write {} in the working directory: {}", path, one_line(error));
    }
}

struct Profile {
    struct Row {
        std::chrono::nanoseconds time{};
        std::int64_t nodes = 0;
    };

    std::mutex mutex;
    std::map<std::string, Row> rows;
};

Profile& profile() {
    static auto* const only = new Profile;
    return *only;
}

void add_to_profile(std::string_view type, std::chrono::nanoseconds time) {
    const std::scoped_lock lock(profile().mutex);
    Profile::Row& row = profile().rows[std::string(type)];
    row.time += time;
    ++row.nodes;
}

}  // namespace

void log_inputs(const graph::Capture& capture) {
    log_ports("input", capture.graph.given(), capture);
}

void log_outputs(const graph::Capture& capture) {
    log_ports("output", capture.graph.returned(), capture);
}

void dump_graph(const graph::Capture& capture, const Digest& key) {
    dump(key, "txt", [&](const std::string& path) {
        std::ofstream file;
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file.open(path);
        file << graph::dump(capture) << std::flush;
    });
}

void dump_model(const std::shared_ptr<ov::Model>& model, const Digest& key) {
    dump(key, "xml",
         [&](const std::string& path) { ov::save_model(model, path, /*compress_to_fp16=*/false); });
}

void record_profile(const ov::InferRequest& request) {
    for (const ov::ProfilingInfo& node : request.get_profiling_info()) {
        if (node.status == ov::ProfilingInfo::Status::EXECUTED &&
            !node.node_name.starts_with(self_profiled)) {
            add_to_profile(node.node_type, node.real_time);
        }
    }
}

ProfiledKernel::ProfiledKernel(std::string_view label) : label_(label) {
    if (settings().profiling) {
        start_ = std::chrono::steady_clock::now();
    }
}

ProfiledKernel::~ProfiledKernel() {
    if (start_) {
        add_to_profile(label_, std::chrono::steady_clock::now() - *start_);
    }
}

void log_profile() {
    const std::scoped_lock lock(profile().mutex);
    std::vector<std::pair<std::string, Profile::Row>> rows(profile().rows.begin(), profile().rows.end());
    profile().rows.clear();
    std::ranges::sort(rows, std::greater{}, [](const auto& row) { return row.second.time; });
    for (const auto& [type, row] : rows) {
        log::info("profile: {:<18} {:>10.3f} ms in {} calls", type,
                  static_cast<double>(row.time.count()) / 1e6, row.nodes);
    }
}

}  // namespace ggml_openvino::runtime

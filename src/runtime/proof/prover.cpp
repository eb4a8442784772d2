// Makes a lone op from the rule's example, has both sides compute it, and records the verdict.

#include "runtime/proof/prover.h"

#include <openvino/core/version.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "graph/assumptions.h"
#include "graph/capture.h"
#include "graph/text.h"
#include "host/version.h"
#include "lower/lower.h"
#include "os/binary.h"
#include "runtime/counters.h"
#include "runtime/program.h"
#include "runtime/proof/example_data.h"

namespace ggml_openvino::runtime {
namespace {

/// Bounds on the relative squared error that rounding can cause. ggml looks some functions up in f16, and
/// both sides round activations for narrower types, each at its own points.
constexpr double f32_rounding = 1e-5;
constexpr double narrow_rounding = 1e-3;

const host::GgmlTensor* root_of(const host::GgmlTensor* tensor) {
    return tensor->view_src != nullptr ? tensor->view_src : tensor;
}

lower::NodeSizes sizes_of(const host::GgmlTensor& node) {
    lower::NodeSizes sizes{.result = node.ne};
    std::ranges::transform(node.src, sizes.sources.begin(), [](const host::GgmlTensor* source) {
        return source != nullptr ? source->ne : host::Extents{};
    });
    return sizes;
}

host::LoneOp::Form form_of(const lower::Example& example, const host::GgmlTensor& node) {
    host::LoneOp::Form form{example.op.params, example.sizes.sources, example.sizes.result, std::nullopt};
    for (std::size_t i = 0; node.view_src != nullptr && i < host::max_sources; ++i) {
        if (node.src[i] != nullptr && root_of(node.src[i]) == node.view_src &&
            form.sources[i] == form.result) {
            form.overwritten = i;
        }
    }
    return form;
}

/// Covers all that decides the outcome of a proof in one host.
Digest digest_of(const graph::Signature& signature, const host::LoneOp::Form& form) {
    const struct {
        graph::Name op;
        host::Params params;
        std::array<graph::Type, graph::max_sources> source_types;
        graph::Type result_type;
        lower::NodeSizes sizes;
        std::size_t overwritten;
    } all{signature.op.name,           form.params,
          signature.sources,           signature.result,
          {form.sources, form.result}, form.overwritten.value_or(graph::max_sources)};
    static_assert(std::has_unique_object_representations_v<decltype(all)>, "padding would be hashed");
    return Digest::of(std::as_bytes(std::span(&all, 1)));
}

double tolerance_for(const graph::Signature& signature) {
    const auto is_narrow = [](const graph::Type& type) {
        return type.block_bytes % 4 != 0 || type.block_elements > 1;
    };
    return is_narrow(signature.result) || std::ranges::any_of(signature.sources, is_narrow) ? narrow_rounding
                                                                                            : f32_rounding;
}

kernels::View view_of(const host::GgmlTensor& tensor, const graph::Type& type, std::byte* data) {
    kernels::View view{data, lower::format_of({.type = type}), tensor.ne};
    std::ranges::copy(tensor.nb, view.nb.begin());
    return view;
}

store::Key verdicts_key(const host::Host& host) {
    return {{{"host", host.digest().hex()},
             {"plug-in build", os::build_id()},
             {"OpenVINO version", ov::get_openvino_version().buildNumber}}};
}

}  // namespace

std::optional<std::string> Prover::objection(const host::GgmlTensor& node) {
    return host_.is_tested() || lower::refusal(graph::signature(host_, node)) ? std::nullopt : prove(node);
}

std::optional<std::string> Prover::prove(const host::GgmlTensor& node) {
    const auto unproved = [&](std::string_view why) {
        return fmt::format("it cannot be proved on this program's ggml {}: {}", host_.version(), why);
    };
    const graph::Signature signature = graph::signature(host_, node);
    const std::optional<lower::Example> example = lower::example_of(signature, sizes_of(node));
    if (!example) {
        return unproved("its parameters allow no small example");
    }
    const host::LoneOp::Form form = form_of(*example, node);
    const Digest digest = digest_of(signature, form);

    const std::scoped_lock lock(mutex_);
    Verdicts& verdicts =
        verdicts_
            ? *verdicts_
            : verdicts_.emplace(verdicts_key(host_),
                                fmt::format("the proofs of ops on ggml {}", host_.version()), settings_);
    if (!verdicts.find(digest) && !failures_.contains(digest)) {
        try {
            const double error = disagreement(host::LoneOp(host_, node, form), signature, *example);
            log::debug("the proof of {} has a relative squared error of {:.1e}", graph::describe(signature),
                       error);
            ++counters().ops_proved;
            verdicts.record(digest, error <= tolerance_for(signature));
        } catch (const std::exception& error) {
            failures_.emplace(digest, one_line(error));
        }
    }
    const std::optional<bool> agrees = verdicts.find(digest);
    if (!agrees) {
        return unproved(failures_.at(digest));
    }
    if (!*agrees) {
        return fmt::format("this program's ggml {} computes it otherwise than we do; update ggml-openvino",
                           host_.version());
    }
    return std::nullopt;
}

double Prover::disagreement(const host::LoneOp& op, const graph::Signature& signature,
                            const lower::Example& example) {
    const host::GgmlTensor& node = op.node();
    for (std::uint32_t i = 0; i < host::max_sources; ++i) {
        if (const host::GgmlTensor* source = node.src[i]; source != nullptr && source != &node) {
            fill_example(view_of(*source, signature.sources[i], host::bytes_of(*source).data()),
                         example.elements[i],
                         /*seed=*/1000 * (i + 1), host::promises_skipped_experts(host_.version()));
        }
    }
    std::optional<std::vector<std::byte>> expected = op.compute_on_cpu();
    if (!expected) {
        throw Error("its CPU backend does not compute our example");
    }
    compute_by_rule(op);
    return relative_error(view_of(node, signature.result, expected->data()),
                          view_of(node, signature.result, host::bytes_of(node).data()), example.unordered);
}

void Prover::compute_by_rule(const host::LoneOp& op) {
    if (!target_) {
        target_ = open_target_();
    }
    const graph::Capture capture = graph::capture(host_, op.graph());
    graph::Assumptions assumptions(capture.graph, capture.geometry, {&capture.geometry, 1});
    lower::Lowered lowered = target_->lower(capture, target_->program_key(capture), assumptions);
    constexpr int threads = 1;
    Program program(*target_, capture.graph, {{}, lowered.interface, {}},
                    Blob::temporary(target_->device().compile(std::move(lowered.model))), threads);
    program.run(capture, {threads});
}

}  // namespace ggml_openvino::runtime

// A trial takes the way of any program: it is compiled, exported and imported before it runs.

#include "targets/device/trials.h"

#include <openvino/core/model.hpp>
#include <openvino/runtime/compiled_model.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <limits>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "targets/device/fused_ops.h"
#include "targets/device/precision.h"

namespace ggml_openvino::device {
namespace {

constexpr float tolerance = 0.01F;

struct FusedOp {
    std::string_view name;
    bool Capabilities::* capability;
    TrialCase (*make_case)(const Capabilities&);
    std::array<std::string_view, 3> users;  ///< ggml's ops.
};

constexpr std::array fused_ops{
    FusedOp{"attention",
            &Capabilities::fused_attention,
            attention_case,
            {"FLASH_ATTN_EXT", "SOFT_MAX", "SET_ROWS"}},
    FusedOp{"experts", &Capabilities::fused_experts, experts_case, {"MUL_MAT_ID"}},
    FusedOp{"the gated delta net", &Capabilities::fused_delta_net, delta_net_case, {"GATED_DELTA_NET"}},
    FusedOp{"the selective scan", &Capabilities::fused_selective_scan, selective_scan_case, {"SSM_SCAN"}},
};

float difference(const ov::Tensor& fused, const ov::Tensor& plain) {
    if (fused.get_shape() != plain.get_shape()) {
        throw Error("it gives the shape {} for {}", fused.get_shape().to_string(),
                    plain.get_shape().to_string());
    }
    float largest = std::numeric_limits<float>::min();
    float worst = 0;
    for (std::size_t i = 0; i < plain.get_size(); ++i) {
        const float error = std::abs(fused.data<float>()[i] - plain.data<float>()[i]);
        if (!std::isfinite(error)) {
            return std::numeric_limits<float>::infinity();
        }
        largest = std::max(largest, std::abs(plain.data<float>()[i]));
        worst = std::max(worst, error);
    }
    return worst / largest;
}

}  // namespace

float run_trial(const runtime::Device& device, const TrialCase& trial) {
    ov::OutputVector outputs;
    for (const auto& [fused, plain] : trial.comparisons) {
        keep_in_f32({plain});
        outputs.insert(outputs.end(), {fused, plain});
    }
    const std::size_t compared = outputs.size();
    for (const auto& [input, updated] : trial.in_place) {
        outputs.push_back(updated);
    }
    const runtime::Blob blob =
        runtime::Blob::temporary(device.compile(std::make_shared<ov::Model>(outputs, trial.inputs)));
    ov::CompiledModel model = device.import(blob, 0);
    if (!trial.in_place.empty() && count_updates_in_place(model) != std::ssize(trial.in_place)) {
        throw Error("this OpenVINO does not update a cache in place");
    }
    ov::InferRequest request = model.create_infer_request();
    float worst = 0;
    for (const std::size_t tokens : trial.batches) {
        for (std::size_t input = 0; input < trial.inputs.size(); ++input) {
            request.set_input_tensor(input, trial.fillers[input](tokens));
        }
        std::size_t output = compared;
        for (const auto& [input, updated] : trial.in_place) {
            const ov::Tensor start = trial.fillers[input](tokens);
            const ov::Tensor cache = device.allocate(start.get_element_type(), start.get_shape());
            start.copy_to(cache);
            request.set_input_tensor(input, cache);
            request.set_output_tensor(output++, cache);
        }
        request.infer();
        for (output = 0; output < compared; output += 2) {
            worst = std::max(
                worst, difference(request.get_output_tensor(output), request.get_output_tensor(output + 1)));
        }
    }
    return worst;
}

runtime::Verdicts& Trials::verdicts() {
    if (!verdicts_) {
        store::Key key{device_.key_parts("trials")};
        // The first part of a key tells its kind, so that no program's miss is explained by this entry.
        key.parts.insert(key.parts.begin(), {"fused ops", hoped_.text()});
        return verdicts_.emplace(std::move(key), "trials of fused ops on " + device_.name(), settings_);
    }
    return *verdicts_;
}

bool Trials::passes(std::string_view name, TrialCase (*make_case)(const Capabilities&)) try {
    const Digest example = Digest::of(std::as_bytes(std::span(name)));
    std::optional<bool> agrees = verdicts().find(example);
    if (!agrees) {
        const float error = run_trial(device_, make_case(hoped_));
        log::info("the fused op for {} differs from its plain form by {:.2f}% on {}", name, 100 * error,
                  device_.name());
        verdicts().record(example, *(agrees = error <= tolerance));
    }
    if (*agrees) {
        log::info("the fused op for {} has passed its trial on {}", name, device_.name());
    } else {
        log::warning(
            "the fused op for {} computes wrongly on {}, so its plain form is used, which is slower; a newer "
            "driver may help",
            name, device_.name());
    }
    return *agrees;
} catch (const std::exception& error) {
    // This may be a passing lack of memory, so the next process tries again.
    log::warning("the fused op for {} does not run on {}, so its plain form is used, which is slower: {}",
                 name, device_.name(), one_line(error));
    return false;
}

Capabilities Trials::capabilities_for(const graph::Graph& graph) {
    const std::scoped_lock lock(mutex_);
    Capabilities found = hoped_;
    for (const FusedOp& op : fused_ops) {
        const auto needs_it = [&](const graph::Node& node) {
            return std::ranges::count(op.users, node.op.name.text()) > 0;
        };
        bool& has_it = found.*op.capability;
        has_it = has_it && std::ranges::any_of(graph.nodes, needs_it);
        if (has_it && !settled_.contains(op.name)) {
            settled_[op.name] = passes(op.name, op.make_case);
        }
        has_it = has_it && settled_[op.name];
    }
    found.fused_attention = found.fused_attention && verdicts().find(graph.digest()).value_or(true);
    return found;
}

void Trials::reject_attention(const graph::Graph& graph) {
    const std::scoped_lock lock(mutex_);
    log::warning(
        "OpenVINO has not fused this model's attention on {}, so its plain form is used, which is slower",
        device_.name());
    verdicts().record(graph.digest(), /*agrees=*/false);
}

}  // namespace ggml_openvino::device

// Builds the Loop's body and wiring, and lays out its results as ggml does.

#include "lower/scan.h"

#include <openvino/core/model.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/loop.hpp>
#include <openvino/op/result.hpp>

#include "lower/axes.h"
#include "lower/lowering.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;

/// Inside the loop, heads come before tokens.
constexpr int token_axis = 2;

Value yes() {
    return v0::Constant::create(ov::element::boolean, {}, {true});
}

/// How far the loop runs. Steps after the last token leave the state as it is.
struct Length {
    Value tokens;  ///< Of each sequence.
    Value steps;
};

Length length_of(Lowering& l, const Recurrence& recurrence) {
    const auto [tensor, axis] = recurrence.tokens;
    const auto each = [&](const Value& all) {
        return recurrence.sequences ? all / maximum(exact_size(l, *recurrence.sequences), integer(1)) : all;
    };
    if (l.sizes().pads()) {
        return {each(l.sizes().count(recurrence.tokens)),
                maximum(each(l.sizes().size(tensor, axis)), integer(1))};
    }
    // A Loop that never runs has outputs of no shape. On OpenVINO 2026.4's GPU plugin, one that runs once
    // keeps the sizes of its last run, and one of a constant length gets its snapshots wrong.
    const Value tokens = each(l.sizes().count_at_run_time(recurrence.tokens));
    return {tokens, maximum(tokens, integer(2))};
}

/// A series as [sequences, heads, steps, any].
Value by_step(Lowering& l, const Recurrence& recurrence, const Length& length, Value series) {
    if (!l.sizes().pads()) {
        series = extended(series, 1, length.steps - length.tokens);
    }
    if (recurrence.sequences) {
        const Value starts = count_to(exact_size(l, *recurrence.sequences)) * length.tokens;
        series = gather(squeeze(series, {0}), unsqueeze(starts, {1}) + count_to(length.steps), 0);
    }
    return swap_middle(series);
}

/// The body on a stack of states, whose oldest makes room for the new one.
Recurrence::Step advance(const Recurrence& recurrence, const Value& stack, std::span<const Value> inputs) {
    const auto [state, output] = recurrence.body(gather(stack, integer(0), 0), inputs);
    const Value kept = slice(stack, 0, integers({0}), integers({recurrence.snapshots - 1}));
    return {concat({unsqueeze(state, {0}), kept}, 0), output};
}

/// `start` is a stack if there are several snapshots.
Recurrence::Step loop(const Recurrence& recurrence, const Length& length, const std::vector<Value>& series,
                      const Value& start) {
    ov::ParameterVector parameters;
    const auto parameter = [&](const ov::PartialShape& shape) -> Value {
        return parameters.emplace_back(std::make_shared<v0::Parameter>(ov::element::f32, shape));
    };
    std::vector<Value> inputs;
    for (const Value& each : series) {
        ov::PartialShape shape = each.get_partial_shape();
        shape[token_axis] = 1;
        inputs.push_back(parameter(shape));
    }
    for (const Value& each : recurrence.constants) {
        inputs.push_back(parameter(each.get_partial_shape()));
    }
    const Value carried = parameter(start.get_partial_shape());
    auto [next, output] =
        recurrence.snapshots == 1 ? recurrence.body(carried, inputs) : advance(recurrence, carried, inputs);
    next = select(less(scalar(0), parameter({1})), next, carried);

    const ov::ResultVector results{std::make_shared<v0::Result>(yes()), std::make_shared<v0::Result>(next),
                                   std::make_shared<v0::Result>(output)};
    const auto op = std::make_shared<v5::Loop>(length.steps, yes());
    op->set_function(std::make_shared<ov::Model>(results, parameters));
    op->set_special_body_ports({/*current_iteration_input_idx=*/-1, /*body_condition_output_idx=*/0});
    const auto slice_into = [&](const auto& port, const Value& all, int axis) {
        op->set_sliced_input(port, all, /*start=*/0, /*stride=*/1, /*part_size=*/1, /*end=*/-1, axis);
    };
    auto port = parameters.begin();
    for (const Value& each : series) {
        slice_into(*port++, each, token_axis);
    }
    for (const Value& each : recurrence.constants) {
        op->set_invariant_input(*port++, each);
    }
    op->set_merged_input(*port++, start, results[1]);
    slice_into(*port, select(less(count_to(length.steps), length.tokens), scalar(1), scalar(0)), 0);
    return {op->get_iter_value(results[1]),
            op->get_concatenated_slices(results[2], /*start=*/0, /*stride=*/1, /*part_size=*/1, /*end=*/-1,
                                        token_axis)};
}

/// Joins static values as rows of one token's outputs, with all the padding moved to the end.
Value joined_rows(const Scanned& scanned) {
    const ov::Shape& shape = scanned.outputs.get_shape();
    const auto size = [](std::size_t number) { return integers({static_cast<std::int32_t>(number)}); };
    const auto as_rows = [&](const Value& x) {
        return arranged(x, {integers({1, 1, -1}), size(shape[2] * shape[3])});
    };
    const Value rows = concat({as_rows(scanned.outputs), as_rows(scanned.states)}, 2);
    const Value count = size(rows.get_shape()[2]);
    const Value ends = (count_to(size(shape[0])) + integer(1)) * scanned.tokens;
    const Value gaps =
        select(less(unsqueeze(count_to(count), {1}), ends), integer(0), size(shape[1]) - scanned.tokens);
    return gather(rows, minimum(count_to(count) + flat(sum(gaps, 1)), count - integer(1)), 2);
}

}  // namespace

Scanned scan(Lowering& l, const Recurrence& recurrence) {
    const Length length = length_of(l, recurrence);
    std::vector<Value> series;
    series.reserve(recurrence.series.size());
    for (const Value& each : recurrence.series) {
        series.push_back(by_step(l, recurrence, length, each));
    }
    const auto snapshots = static_cast<std::size_t>(recurrence.snapshots);
    const Value start = snapshots == 1 ? recurrence.state
                                       : concat(std::vector(snapshots, unsqueeze(recurrence.state, {0})), 0);
    auto [states, outputs] = loop(recurrence, length, series, start);
    if (!l.sizes().pads()) {
        outputs = slice(outputs, token_axis, integers({0}), length.tokens);
    }
    return {swap_middle(outputs), snapshots == 1 ? unsqueeze(states, {0}) : states, length.tokens};
}

void write_scanned(Lowering& l, graph::TensorId result, const Scanned& scanned) {
    if (!l.sizes().pads()) {
        l.write(result, l.sizes().shaped(concat({flat(scanned.outputs), flat(scanned.states)}, 0), result));
        return;
    }
    // The result is either those rows, or all of them as one.
    const Value rows = joined_rows(scanned);
    const bool is_vector = l.assumptions().assume(graph::Guard::equals(graph::size(result, 1), 1));
    l.write(result, is_vector ? reshape(rows, integers({1, 1, 1, -1})) : rows);
}

}  // namespace ggml_openvino::lower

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

Value swap_heads_and_tokens(const Value& x) {
    return transpose(x, {0, 2, 1, 3});
}

Value yes() {
    return v0::Constant::create(ov::element::boolean, {}, {true});
}

Value count_tokens(Lowering& l, const Recurrence& recurrence) {
    const auto size = [&](graph::Number number) { return l.sizes().size(number.tensor, number.field); };
    const Value tokens = size(recurrence.tokens);
    return recurrence.sequences ? tokens / maximum(size(*recurrence.sequences), integer(1)) : tokens;
}

/// The body on a stack of states, whose oldest makes room for the new one.
Recurrence::Step advance(const Recurrence& recurrence, const Value& stack, std::span<const Value> inputs) {
    const auto [state, output] = recurrence.body(gather(stack, integer(0), 0), inputs);
    const Value kept = slice(stack, 0, integers({0}), integers({recurrence.snapshots - 1}));
    return {concat({unsqueeze(state, {0}), kept}, 0), output};
}

/// `series` have `steps` tokens. `start` is a stack if there are several snapshots.
Recurrence::Step loop(const Recurrence& recurrence, const Value& steps, const std::vector<Value>& series,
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
    const auto [next, output] =
        recurrence.snapshots == 1 ? recurrence.body(carried, inputs) : advance(recurrence, carried, inputs);

    const ov::ResultVector results{std::make_shared<v0::Result>(yes()), std::make_shared<v0::Result>(next),
                                   std::make_shared<v0::Result>(output)};
    const auto op = std::make_shared<v5::Loop>(steps, yes());
    op->set_function(std::make_shared<ov::Model>(results, parameters));
    op->set_special_body_ports({/*current_iteration_input_idx=*/-1, /*body_condition_output_idx=*/0});
    auto port = parameters.begin();
    for (const Value& each : series) {
        op->set_sliced_input(*port++, each, /*start=*/0, /*stride=*/1, /*part_size=*/1, /*end=*/-1,
                             token_axis);
    }
    for (const Value& each : recurrence.constants) {
        op->set_invariant_input(*port++, each);
    }
    op->set_merged_input(*port, start, results[1]);
    return {op->get_iter_value(results[1]),
            op->get_concatenated_slices(results[2], /*start=*/0, /*stride=*/1, /*part_size=*/1, /*end=*/-1,
                                        token_axis)};
}

}  // namespace

Scanned scan(Lowering& l, const Recurrence& recurrence) {
    // A Loop that never runs has outputs of no shape. So where there may be no token, it runs on a blank one.
    const auto [tensor, axis] = recurrence.tokens;
    const bool may_be_empty = l.sizes().known(tensor)[static_cast<std::size_t>(reversed(axis))] <= 0;
    const Value tokens = count_tokens(l, recurrence);
    const Value steps = may_be_empty ? maximum(tokens, integer(1)) : tokens;

    std::vector<Value> series;
    for (const Value& each : recurrence.series) {
        series.push_back(swap_heads_and_tokens(may_be_empty ? extended(each, 1, steps - tokens) : each));
    }
    const auto snapshots = static_cast<std::size_t>(recurrence.snapshots);
    const Value start = snapshots == 1 ? recurrence.state
                                       : concat(std::vector(snapshots, unsqueeze(recurrence.state, {0})), 0);
    auto [states, outputs] = loop(recurrence, steps, series, start);
    if (may_be_empty) {
        states = select(less(tokens, steps), start, states);
        outputs = slice(outputs, token_axis, integers({0}), tokens);
    }
    return {swap_heads_and_tokens(outputs), snapshots == 1 ? unsqueeze(states, {0}) : states};
}

void write_scanned(Lowering& l, graph::TensorId result, const Scanned& scanned) {
    l.write(result,
            reshape(concat({flat(scanned.outputs), flat(scanned.states)}, 0), l.sizes().shape(result)));
}

}  // namespace ggml_openvino::lower

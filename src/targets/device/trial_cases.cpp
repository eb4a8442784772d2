// The plain forms use no matmul, so that the plugin cannot fuse them into the very op that is on trial.

#include "targets/device/trial_cases.h"

#include <openvino/op/exp.hpp>
#include <openvino/op/softmax.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "formats/codec.h"
#include "graph/geometry.h"
#include "lower/axes.h"
#include "targets/device/fused_ops.h"
#include "targets/device/weights.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using namespace ov::op;
using formats::Format;

/// In a shape, the axis that counts the tokens.
constexpr std::int64_t tokens = -1;

/// The element at an index, which is always the same.
using Element = std::function<float(std::size_t index)>;

Element uniform(float low, float high, std::size_t seed) {
    return [=](std::size_t index) {
        std::minstd_rand random(
            static_cast<std::uint32_t>((index * index + seed * 7919) * 2654435761U >> 7U));
        random.discard(2);
        return std::uniform_real_distribution(low, high)(random);
    };
}

/// Any axis with -1 is dynamic, as it is in real models, and gets the tokens unless `sizes` says otherwise.
Value add_input(TrialCase& trial, Format format, const std::vector<std::int64_t>& shape,
                const Element& element, const ov::Shape& sizes = {}) {
    trial.fillers.emplace_back([=](std::size_t count) {
        ov::Shape actual(shape.size());
        std::ranges::transform(shape, actual.begin(), [&](std::int64_t size) {
            return size == tokens ? count : static_cast<std::size_t>(size);
        });
        ov::Tensor tensor(element_type(format), sizes.empty() ? actual : sizes);
        std::vector<float> values(tensor.get_size());
        std::ranges::generate(values, [&, index = std::size_t{0}]() mutable { return element(index++); });
        formats::encode(values.data(),
                        {static_cast<std::byte*>(tensor.data()), format, formats::info(format).block_bytes},
                        std::ssize(values));
        return tensor;
    });
    const Value input = trial.inputs.emplace_back(
        std::make_shared<v0::Parameter>(element_type(format), ov::PartialShape(shape)));
    input.get_tensor().set_names({"input" + std::to_string(trial.inputs.size())});
    return input;
}

Value add_numbers(TrialCase& trial, const std::vector<std::int64_t>& shape, float low, float high,
                  const ov::Shape& sizes = {}) {
    return add_input(trial, Format::f32, shape, uniform(low, high, trial.inputs.size()), sizes);
}

/// Blocks of any bits at all, but for those whose values are very large or very small.
std::vector<std::byte> random_blocks(Format format, std::int64_t elements) {
    const formats::FormatInfo& info = formats::info(format);
    std::vector<std::byte> blocks(
        static_cast<std::size_t>(elements / info.block_elements * info.block_bytes));
    std::vector<float> values(static_cast<std::size_t>(info.block_elements));
    std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): a verdict must repeat.
    for (std::byte* block = blocks.data(); block < blocks.data() + blocks.size();) {
        std::generate_n(block, info.block_bytes, [&] { return static_cast<std::byte>(random() >> 8U); });
        formats::decode({block, format, info.block_bytes}, values.data(), info.block_elements);
        if (std::ranges::all_of(values, [](float x) { return std::abs(x) < 1; }) &&
            std::ranges::any_of(values, [](float x) { return std::abs(x) > 0.1F; })) {
            block += info.block_bytes;
        }
    }
    return blocks;
}

/// One token of a series, with an axis of 1 before its last.
Value at_step(const Value& series, std::int32_t step) {
    return unsqueeze(gather(series, integer(step), 1), {2});
}

constexpr std::int32_t steps = 3;

/// Compares the outputs and the last state with those of `advance`, which returns the next state and a row to
/// read it with.
void compare_scan(TrialCase& trial, const ScanResult& fused, Value state,
                  const std::function<std::pair<Value, Value>(const Value&, std::int32_t)>& advance) {
    std::vector<Value> outputs;
    for (std::int32_t step = 0; step < steps; ++step) {
        const auto [next, reader] = advance(state, step);
        outputs.push_back(transpose(sum(next * reader, 3), {0, 3, 1, 2}));
        state = next;
    }
    trial.comparisons = {{fused.outputs, concat(outputs, 1)}, {fused.state, state}};
}

}  // namespace

/// Rows go to scattered cells of a cache with grouped heads, and the mask hides some cells of each token.
TrialCase attention_case(const Capabilities& /*capabilities*/) {
    constexpr std::int32_t heads = 4;
    constexpr std::int32_t shared = 2;
    constexpr std::int32_t width = 64;
    constexpr std::int32_t attended = 64;
    constexpr std::size_t cell_size = std::size_t{shared} * width;
    constexpr float scale = 0.3F;
    const auto cell_of = [](std::size_t token) { return (token * 7 + 3) % attended; };

    TrialCase trial{.batches = {1, 18}};
    const Value queries = swap_middle(add_numbers(trial, {1, tokens, heads, width}, -1, 1));
    const Value ids = add_input(trial, Format::i32, {tokens},
                                [=](std::size_t token) { return static_cast<float>(cell_of(token)); });
    const Value length = add_input(trial, Format::i32, {1}, [](std::size_t) { return attended; });
    const Value mask = add_input(trial, Format::f16, {1, 1, tokens, attended},
                                 [](std::size_t index) { return index % 5 == 1 ? -65504.0F : 0; });
    std::array<Value, 2> cut;
    std::array<Value, 2> by_head;
    for (std::size_t i = 0; i < cut.size(); ++i) {
        // Values of both signs would cancel, and leave a result in which f16's own rounding nears the limit.
        const Element element = uniform(i == 0 ? -1 : 0, 1, 100 + i);
        const Value whole = add_input(trial, Format::f32, {1, attended, shared, width}, element);
        // Before its update, the cache is wrong in the cell that every batch writes.
        const Value cache =
            add_input(trial, Format::f16, {1, -1, shared, width},
                      [=](std::size_t index) { return index / cell_size == cell_of(0) ? 3 : element(index); },
                      {1, 96, shared, width});
        const auto [updated, leading] =
            update_cache(cache, ids, converted(gather(whole, ids, 1), ov::element::f16), length);
        trial.in_place.emplace_back(trial.inputs.size() - 1, updated);
        cut.at(i) = leading;
        by_head.at(i) = unsqueeze(swap_middle(gather(whole, integers({0, 0, 1, 1}), 2)), {2});
    }
    const Value scores =
        squeeze(sum(unsqueeze(queries, {3}) * by_head[0], 4), {4}) * scalar(scale) + to_f32(mask);
    trial.comparisons = {
        {to_f32(fused_attention({converted(queries, ov::element::f16), cut[0], cut[1], mask, scale})),
         squeeze(sum(unsqueeze(make<v8::Softmax>(scores, 3), {4}) * by_head[1], 3), {3})}};
    return trial;
}

/// One format for each `WeightForm` that experts can have, with the same rows for all slots and with their
/// own.
TrialCase experts_case(const Capabilities& capabilities) {
    constexpr std::int32_t experts = 4;
    constexpr std::int32_t rows = 64;
    constexpr std::int32_t columns = 256;
    TrialCase trial{.batches = {1, 40}};
    const Value ids = add_input(trial, Format::i32, {tokens, 2}, [](std::size_t index) {
        return static_cast<float>((index + index / 6) % experts);
    });
    const std::array inputs{add_numbers(trial, {1, tokens, columns}, -1, 1),
                            add_numbers(trial, {2, tokens, columns}, -1, 1)};
    Capabilities exact = capabilities;
    exact.requantize = Requantize::off;
    for (const Format format : {Format::q4_0, Format::q4_k, Format::q6_k, Format::q8_0, Format::f16}) {
        const graph::Layout layout =
            graph::Layout::packed({columns, rows, experts, 1}, formats::info(format).block_elements,
                                  formats::info(format).block_bytes);
        std::vector<std::byte> blocks = random_blocks(format, layout.elements());
        const kernels::View view{blocks.data(), format, layout.ne, layout.nb};
        const Value chosen = gather(uncompressed({&view, 1}, Format::f32, {experts, rows, columns}),
                                    transpose(ids, {1, 0}), 0);
        for (const Value& x : inputs) {
            trial.comparisons.emplace_back(
                WeightMatrix::of({&view, 1}, WeightUse::experts, exact).times_chosen(x, ids),
                squeeze(sum(chosen * unsqueeze(x, {2}), 3), {3}));
        }
    }
    return trial;
}

TrialCase delta_net_case(const Capabilities& /*capabilities*/) {
    constexpr std::int32_t heads = 2;
    constexpr std::int32_t width = 64;
    TrialCase trial{.batches = {steps}};
    const Value q = add_numbers(trial, {1, tokens, heads, width}, -0.2F, 0.2F);
    const Value k = add_numbers(trial, {1, tokens, heads, width}, -0.2F, 0.2F);
    const Value v = add_numbers(trial, {1, tokens, heads, width}, -1, 1);
    const Value gate = add_numbers(trial, {1, tokens, heads}, -1, 0);
    const Value beta = add_numbers(trial, {1, tokens, heads}, 0.5F, 1);
    const Value start = add_numbers(trial, {1, heads, width, width}, -1, 1);
    compare_scan(trial, gated_delta_net(q, k, v, gate, beta, start), start,
                 [&](const Value& state, std::int32_t step) {
                     const Value decayed = state * make<v0::Exp>(unsqueeze(at_step(gate, step), {3}));
                     const Value news = (transposed(at_step(v, step)) - sum(decayed * at_step(k, step), 3)) *
                                        unsqueeze(at_step(beta, step), {3});
                     return std::pair{decayed + news * at_step(k, step),
                                      at_step(q, step) / scalar(std::sqrt(float{width}))};
                 });
    return trial;
}

TrialCase selective_scan_case(const Capabilities& /*capabilities*/) {
    constexpr std::int32_t heads = 4;
    constexpr std::int32_t width = 16;
    constexpr std::int32_t length = 32;
    TrialCase trial{.batches = {steps}};
    const Value x = add_numbers(trial, {1, tokens, heads, width}, -1, 1);
    const Value intervals = add_numbers(trial, {1, tokens, heads}, 0.1F, 1);
    const Value rates = add_numbers(trial, {heads}, -1, 0);
    const Value b = add_numbers(trial, {1, tokens, 2, length}, -1, 1);
    const Value c = add_numbers(trial, {1, tokens, 2, length}, -1, 1);
    const Value start = add_numbers(trial, {1, heads, width, length}, -1, 1);
    compare_scan(trial, selective_scan(x, intervals, rates, b, c, start), start,
                 [&](const Value& state, std::int32_t step) {
                     const auto by_head = [&](const Value& groups) {
                         return gather(at_step(groups, step), integers({0, 0, 1, 1}), 1);
                     };
                     const Value interval = unsqueeze(at_step(intervals, step), {3});
                     return std::pair{state * make<v0::Exp>(interval * unsqueeze(rates, {1, 2})) +
                                          transposed(at_step(x, step)) * interval * by_head(b),
                                      by_head(c)};
                 });
    return trial;
}

}  // namespace ggml_openvino::device

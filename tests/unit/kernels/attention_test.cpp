// The attention kernel, on each instruction set.

#include "kernels/attention/attention.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "tensor.h"

namespace ggml_openvino::kernels {
namespace {

constexpr float hidden = -std::numeric_limits<float>::infinity();

struct Case {
    std::int64_t tokens = 1;
    std::int64_t length = 300;
    std::int64_t heads = 6;
    std::int64_t kv_heads = 2;
    std::int64_t sequences = 1;
    std::int64_t key_size = 64;
    std::int64_t value_size = 64;
    Format keys = Format::f16;
    Format values = Format::f16;
    Layout key_layout = interleaved;
    Layout value_layout = interleaved;
    Format mask_format = Format::f16;
    std::int64_t mask_heads = 1;
    /// Null for no mask.
    float (*mask)(std::int64_t token, std::int64_t cell) = [](std::int64_t token, std::int64_t cell) {
        return cell <= 250 + token ? 0 : hidden;
    };
    bool sinks = false;
    float max_bias = 0;
    float softcap = 0;
};

/// Fills the cells that no token sees with NaNs.
void spoil_hidden_cells(const Case& c, const View& cache) {
    for (std::int64_t cell = 0; cell < c.length; ++cell) {
        bool seen = false;
        for (std::int64_t token = 0; token < c.tokens; ++token) {
            seen = seen || c.mask(token, cell) != hidden;
        }
        for (std::int64_t head = 0; !seen && head < c.kv_heads; ++head) {
            for (std::int64_t b = 0; b < cache.ne[0] / info(cache.format).block_elements; ++b) {
                std::memset(cache.row(cell, head) + b * cache.nb[0], 0xff, info(cache.format).block_bytes);
            }
        }
    }
}

Tensor result_of(const Machine& machine, Attention attention) {
    const Shape& q = attention.q.ne;
    Tensor result(Format::f32, {attention.v.ne[0], q[2], q[1], q[3]}, padded);
    attention.result = result.view();
    flash_attention(machine, attention);
    return result;
}

void expect_reference(const Case& c, const std::vector<int>& threads = {1, 3}) {
    const Tensor q = Tensor::random(Format::f32, {c.key_size, c.tokens, c.heads, c.sequences}, interleaved);
    const Tensor k = Tensor::random(c.keys, {c.key_size, c.length, c.kv_heads, c.sequences}, c.key_layout);
    const Tensor v =
        Tensor::random(c.values, {c.value_size, c.length, c.kv_heads, c.sequences}, c.value_layout);
    const Tensor sinks = Tensor::random(Format::f32, {c.heads, 1, 1, 1});
    std::vector<float> biases(c.length * c.tokens * c.mask_heads);
    for (std::int64_t i = 0; c.mask != nullptr && i < std::ssize(biases); ++i) {
        const std::int64_t head = i / c.length / c.tokens;
        biases[i] = c.mask(i / c.length % c.tokens, i % c.length) * static_cast<float>(1 + head);
    }
    const Tensor mask = Tensor::of(c.mask_format, {c.length, c.tokens, c.mask_heads, 1}, biases);

    Attention attention{
        q.view(),   k.view(),  v.view(), {}, {}, {}, 1 / std::sqrt(static_cast<float>(c.key_size)),
        c.max_bias, c.softcap, {}};
    if (c.mask != nullptr) {
        attention.mask = mask;
        spoil_hidden_cells(c, k);
        spoil_hidden_cells(c, v);
    }
    if (c.sinks) {
        attention.sinks = sinks;
    }
    const Tensor expected = result_of({}, attention);
    for (const Machine& machine : vector_machines(threads)) {
        const Tensor actual = result_of(machine, attention);
        EXPECT_TRUE(agrees(actual, expected)) << describe(machine) << ", keys in " << info(c.keys).name;
        EXPECT_EQ(result_of(machine, attention).bytes(), actual.bytes()) << describe(machine);
    }
}

/// The parameter is the number of tokens.
class Attentions : public testing::TestWithParam<std::int64_t> {};

INSTANTIATE_TEST_SUITE_P(Tokens, Attentions, testing::Values(1, 2, 11));

TEST_P(Attentions, ReadEveryFormat) {
    for (const Format format : decodable_formats()) {
        const std::int64_t size = info(format).block_elements > 32 ? 256 : 96;
        expect_reference({.tokens = GetParam(),
                          .heads = 3,
                          .kv_heads = 1,
                          .key_size = size,
                          .value_size = size,
                          .keys = format,
                          .values = format});
    }
}

// The same cells must give the same result, wherever in a larger cache a list says that they lie.
TEST_P(Attentions, ReadTheRowsThatAListNames) {
    constexpr std::int64_t cells = 600;
    const Tensor q = Tensor::random(Format::f32, {64, GetParam(), 6, 1}, interleaved);
    for (const Format format : {Format::f16, Format::q8_0}) {
        const Tensor cache = Tensor::random(format, {64, 2 * cells, 2, 1}, interleaved);
        // A run of neighbours, then rows that lie apart, then padding.
        std::vector<float> rows(cells);
        std::vector<float> biases(cells * GetParam());
        const Tensor packed(format, {64, cells, 2, 1}, interleaved);
        for (std::int64_t cell = 0; cell < cells; ++cell) {
            const std::int64_t row = cell < 300 ? cell + 7 : 3 * cells - 2 * cell - 1;
            rows[cell] = cell < 590 ? static_cast<float>(row) : -1;
            std::memcpy(packed.row(cell), cache.row(row), cache.nb[1]);
            for (std::int64_t token = 0; cell >= 590 && token < GetParam(); ++token) {
                biases[token * cells + cell] = hidden;
            }
        }
        const Tensor list = Tensor::of(Format::i32, {cells, 1, 1, 1}, rows);
        const Tensor mask = Tensor::of(Format::f16, {cells, GetParam(), 1, 1}, biases);
        const Tensor expected =
            result_of({}, {q.view(), packed.view(), packed.view(), mask, {}, {}, 0.125F, 0, 0, {}});
        Attention listed{q.view(), cache.view(), cache.view(), mask, {}, list, 0.125F, 0, 0, {}};
        for (const Machine& machine : all_machines()) {
            EXPECT_TRUE(agrees(result_of(machine, listed), expected)) << describe(machine);
        }
        listed.k.ne[1] = listed.v.ne[1] = cells;
        EXPECT_THROW(result_of({}, listed), std::runtime_error);
    }
}

TEST_P(Attentions, ReadTransposedValues) {
    for (const Format format : {Format::f32, Format::f16, Format::bf16}) {
        expect_reference(
            {.tokens = GetParam(), .value_size = 70, .values = format, .value_layout = transposed});
    }
}

TEST_P(Attentions, ReadTransposedKeys) {
    expect_reference({.tokens = GetParam(), .length = 20, .key_layout = transposed});
}

TEST_P(Attentions, TakeOddSizesWithoutAMask) {
    for (const std::int64_t size : {1, 7, 40, 83}) {
        expect_reference({.tokens = GetParam(),
                          .length = 4 * size - 3,
                          .heads = 3,
                          .kv_heads = 3,
                          .sequences = 2,
                          .key_size = size,
                          .value_size = 90 - size,
                          .mask = nullptr});
    }
}

TEST_P(Attentions, ApplyBiasesSinksAndCaps) {
    const auto distance = [](std::int64_t token, std::int64_t cell) {
        return cell <= 270 + token ? static_cast<float>(cell - 270 - token) / 16 : hidden;
    };
    expect_reference({.tokens = GetParam(), .mask = distance, .max_bias = 8});
    expect_reference({.tokens = GetParam(), .mask_format = Format::f32, .mask_heads = 2, .mask = distance});
    expect_reference({.tokens = GetParam(), .sinks = true, .softcap = 2});
}

TEST_P(Attentions, SkipWhatAWindowHides) {
    const auto window = [](std::int64_t token, std::int64_t cell) {
        return std::abs(cell - 500 - 9 * token) < 30 ? 0 : hidden;
    };
    expect_reference({.tokens = GetParam(), .length = 1024, .mask = window});
    expect_reference({.tokens = GetParam(), .length = 1024, .value_layout = transposed, .mask = window});
}

TEST_P(Attentions, IgnoreGarbageAmidVisibleCells) {
    const auto holes = [](std::int64_t token, std::int64_t cell) { return cell % 13 == token ? 0 : hidden; };
    expect_reference({.tokens = GetParam(), .mask = holes});
}

TEST_P(Attentions, TakeRowsThatSeeNothing) {
    const auto odd_tokens = [](std::int64_t token, std::int64_t) { return token % 2 == 1 ? 0 : hidden; };
    expect_reference({.tokens = GetParam(), .mask = odd_tokens});
    expect_reference({.tokens = GetParam(), .mask = odd_tokens, .sinks = true});
}

TEST(Attention, IsRightOnAnyNumberOfThreads) {
    const std::vector threads{1, 2, 7, 16, 64};
    expect_reference({.length = 5000, .mask = nullptr, .sinks = true}, threads);
    expect_reference({.tokens = 70, .length = 330, .key_size = 32, .value_size = 32}, threads);
}

TEST(Attention, TakesAllHeadsTogetherOverALongCache) {
    const auto window = [](std::int64_t, std::int64_t cell) { return cell > 70 && cell < 1333 ? 0 : hidden; };
    for (const Format format : {Format::f16, Format::q8_0}) {
        expect_reference({.length = 1600, .keys = format, .values = format, .mask = window});
        expect_reference({.tokens = 2,
                          .length = 1100,
                          .sequences = 2,
                          .keys = format,
                          .value_layout = transposed,
                          .mask = nullptr});
    }
}

TEST(Attention, TakesEmptyViews) {
    expect_reference({.tokens = 0});
    expect_reference({.length = 0});
    expect_reference({.sequences = 0, .mask = nullptr});
}

TEST(Attention, TakesHugeScores) {
    const Tensor k = Tensor::of(Format::f16, {1, 64, 1, 1}, std::vector(64, 1.0F));
    for (const Machine& machine : all_machines()) {
        for (const float query : {7.7e11F, -7.7e11F}) {
            const Tensor q = Tensor::of(Format::f32, {1, 1, 1, 1}, {query});
            EXPECT_NEAR(
                result_of(machine, {q.view(), k.view(), k.view(), {}, {}, {}, 0.3F, 0, 0, {}}).values()[0], 1,
                1e-6)
                << describe(machine);
        }
    }
}

TEST(Attention, MatchesAWorkedExample) {
    // The first token weighs two cells 1 to 3, and the second sees none.
    const Tensor q = Tensor::of(Format::f32, {1, 2, 1, 1}, {std::log(9.0F), 1});
    const Tensor k = Tensor::of(Format::f16, {1, 3, 1, 1}, {0, 1, 5});
    const Tensor v = Tensor::of(Format::f16, {1, 3, 1, 1}, {4, 8, 100});
    const Tensor mask = Tensor::of(Format::f16, {3, 2, 1, 1}, {0, 0, hidden, hidden, hidden, hidden});
    for (const Machine& machine : all_machines()) {
        EXPECT_TRUE(agrees(result_of(machine, {q.view(), k.view(), v.view(), mask, {}, {}, 0.5F, 0, 0, {}}),
                           Tensor::of(Format::f32, {1, 1, 2, 1}, {7, 0}, padded)))
            << describe(machine);
    }
}

}  // namespace
}  // namespace ggml_openvino::kernels

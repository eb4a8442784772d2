// The GEMV and the GEMM, for each format and instruction set.

#include "kernels/matmul/matmul.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <thread>

#include "tensor.h"

namespace ggml_openvino::kernels {
namespace {

Tensor product_of(const Machine& machine, const Tensor& weights, const Tensor& x) {
    Tensor result(Format::f32, {weights.ne[1], x.ne[1], x.ne[2], x.ne[3]}, padded);
    matmul(machine, std::array{Matmul{weights.view(), result.view()}}, x);
    return result;
}

Tensor expert_product_of(const Machine& machine, const Tensor& weights, const Tensor& x, const Tensor& ids) {
    Tensor result(Format::f32, {weights.ne[1], ids.ne[0], ids.ne[1], 1}, padded);
    matmul_experts(machine, std::array{Matmul{weights.view(), result.view()}}, x, ids);
    return result;
}

void expect_reference(const Tensor& weights, const Tensor& x, const std::vector<int>& threads = {1}) {
    const Tensor expected = product_of({}, weights, x);
    for (const Machine& machine : vector_machines(threads)) {
        EXPECT_TRUE(agrees(product_of(machine, weights, x), expected))
            << describe(machine) << ", " << x.ne[0] << " by " << weights.ne[1] << ", " << x.ne[1]
            << " inputs";
    }
}

class Matmuls : public testing::TestWithParam<Format> {
protected:
    /// The least odd number of blocks with at least this many elements.
    static std::int64_t odd_width(std::int64_t elements) {
        const std::int64_t block = info(GetParam()).block_elements;
        return ((elements + block - 1) / block | 1) * block;
    }
};

INSTANTIATE_TEST_SUITE_P(Formats, Matmuls, testing::ValuesIn(decodable_formats()),
                         [](const auto& test) { return std::string(formats::info(test.param).name); });

TEST_P(Matmuls, TakeAnyNumberOfInputs) {
    const Tensor weights = Tensor::random(GetParam(), {odd_width(280), 37, 1, 1});
    for (std::int64_t inputs = 1; inputs <= 19; ++inputs) {
        expect_reference(weights, Tensor::random(Format::f32, {weights.ne[0], inputs, 1, 1}));
    }
}

TEST_P(Matmuls, TakeAnySize) {
    for (const auto& [columns, rows] :
         {std::pair{odd_width(1), 3}, {512, 64}, {odd_width(40), 131}, {odd_width(4200), 5}}) {
        const Tensor weights = Tensor::random(GetParam(), {columns, rows, 1, 1});
        for (const std::int64_t inputs : {2, 13}) {
            expect_reference(weights, Tensor::random(Format::f32, {columns, inputs, 1, 1}));
        }
    }
}

TEST_P(Matmuls, BroadcastOverAnyStrides) {
    for (const Layout& weight_layout : {padded, interleaved, transposed}) {
        const Tensor weights = Tensor::random(GetParam(), {odd_width(70), 9, 2, 2}, weight_layout);
        expect_reference(weights, Tensor::random(Format::f32, {weights.ne[0], 1, 6, 2}, interleaved));
        expect_reference(weights, Tensor::random(Format::f32, {weights.ne[0], 5, 2, 4}, transposed));
    }
}

TEST_P(Matmuls, PassOnANaNWhereverItIs) {
    const Tensor weights = Tensor::random(GetParam(), {odd_width(280), 5, 1, 1});
    for (const std::int64_t inputs : {1, 13}) {
        for (const std::int64_t at : {0, 21, 279}) {
            const Tensor x = Tensor::random(Format::f32, {weights.ne[0], inputs, 1, 1});
            floats(x.data)[at] = std::nanf("");
            for (const Machine& machine : all_machines()) {
                const std::vector<float> y = product_of(machine, weights, x).values();
                EXPECT_EQ(std::ranges::count_if(y, [](float each) { return std::isnan(each); }),
                          weights.ne[1])
                    << describe(machine) << ", " << inputs << " inputs, element " << at;
            }
        }
    }
}

TEST_P(Matmuls, DoNotOverflowAtTheExtremes) {
    for (const int code : {0x00, 0x7f, 0x80, 0xff}) {
        const Tensor weights = Tensor::random(GetParam(), {256, 4, 1, 1});
        if (info(GetParam()).block_elements > 1) {
            weights.fill_codes(code);
        }
        for (const std::int64_t inputs : {1, 12}) {
            expect_reference(weights,
                             Tensor::of(Format::f32, {256, inputs, 1, 1}, std::vector(256 * inputs, -3.0F)));
        }
    }
}

TEST_P(Matmuls, TakeZeroAndTinyActivations) {
    const Tensor weights = Tensor::random(GetParam(), {768, 8, 1, 1});
    std::vector<float> values(768, 1);
    std::fill_n(values.begin(), 256, 0.0F);
    std::fill_n(values.begin() + 256, 256, 1e-39F);
    expect_reference(weights, Tensor::of(Format::f32, {768, 1, 1, 1}, values));
}

TEST_P(Matmuls, RouteTokensToExperts) {
    const Tensor weights = Tensor::random(GetParam(), {odd_width(90), 35, 7, 1});
    for (const std::int64_t tokens : {1, 21}) {
        // Expert 0 gets every token, the next five a few each and the last none.
        std::vector<float> choices;
        for (std::int64_t token = 0; token < tokens; ++token) {
            choices.insert(choices.end(), {static_cast<float>(1 + token % 5), 0});
        }
        const Tensor ids = Tensor::of(Format::i32, {2, tokens, 1, 1}, choices, padded);
        for (const std::int64_t slots : {1, 2}) {
            const Tensor x = Tensor::random(Format::f32, {weights.ne[0], slots, tokens, 1});
            const Tensor expected = expert_product_of({}, weights, x, ids);
            for (const Machine& machine : vector_machines({1, 5})) {
                EXPECT_TRUE(agrees(expert_product_of(machine, weights, x, ids), expected))
                    << describe(machine);
            }
        }
    }
}

TEST(Matmul, MatchesAWorkedExample) {
    const Tensor weights = Tensor::of(Format::f16, {2, 2, 2, 1}, {1, 2, 3, 4, 5, 6, 7, 8});
    const Tensor x = Tensor::of(Format::f32, {2, 1, 2, 1}, {1, 10, 100, 1000});
    const Tensor ids = Tensor::of(Format::i32, {1, 2, 1, 1}, {1, 0});
    for (const Machine& machine : all_machines()) {
        EXPECT_EQ(product_of(machine, weights, x).values(), (std::vector<float>{21, 43, 6500, 8700}));
        EXPECT_EQ(expert_product_of(machine, weights, x, ids).values(),
                  (std::vector<float>{65, 87, 2100, 4300}));
    }
}

TEST(Matmul, IsRightAndRepeatsOnAnyNumberOfThreads) {
    for (const auto& [rows, inputs] : {std::pair{4099, 1}, {300, 200}}) {
        const Tensor weights = Tensor::random(Format::q4_k, {1024, rows, 1, 1});
        const Tensor x = Tensor::random(Format::f32, {1024, inputs, 1, 1});
        expect_reference(weights, x, {1, 2, 3, 7, 16, 64});
        const Machine machine = machine_of(tested_isas().back(), 64);
        EXPECT_EQ(product_of(machine, weights, x).bytes(), product_of(machine, weights, x).bytes());
    }
}

TEST(Matmul, ServesSeveralCallersAtOnce) {
    const Tensor weights = Tensor::random(Format::q5_0, {512, 200, 1, 1});
    std::vector<std::jthread> callers;
    for (const std::int64_t inputs : {1, 7, 20, 33}) {
        callers.emplace_back([&weights, inputs] {
            expect_reference(weights, Tensor::random(Format::f32, {512, inputs, 1, 1}), {1, 2, 4});
        });
    }
}

TEST(Matmul, SharesAnInputAmongFormats) {
    const Tensor x = Tensor::random(Format::f32, {256, 11, 1, 1});
    for (const Machine& machine : all_machines({3})) {
        std::vector<Tensor> weights;
        std::vector<Tensor> results;
        std::vector<Matmul> ops;
        for (const Format format : {Format::q4_k, Format::q6_k, Format::f16, Format::q4_k, Format::q8_0}) {
            weights.push_back(Tensor::random(format, {256, 17 * std::ssize(weights), 1, 1}));
            results.emplace_back(Format::f32, Shape{weights.back().ne[1], 11, 1, 1}, padded);
            ops.push_back({weights.back().view(), results.back().view()});
        }
        matmul(machine, ops, x);
        for (std::size_t i = 0; i < weights.size(); ++i) {
            EXPECT_TRUE(agrees(results[i], product_of({}, weights[i], x))) << describe(machine);
        }
    }
}

TEST(Matmul, TakesMoreActivationsThanItsScratchHolds) {
    expect_reference(Tensor::random(Format::f16, {4096, 2, 1, 1}),
                     Tensor::random(Format::f32, {4096, 1031, 1, 1}));
}

TEST(Matmul, TakesEmptyViews) {
    for (const Machine& machine : all_machines({4})) {
        EXPECT_TRUE(product_of(machine, {Format::q4_0, {32, 5, 1, 1}}, {Format::f32, {32, 0, 1, 1}}).empty());
        EXPECT_TRUE(product_of(machine, {Format::q4_0, {32, 5, 0, 1}}, {Format::f32, {32, 2, 0, 1}}).empty());
        EXPECT_EQ(product_of(machine, {Format::q4_0, {0, 2, 1, 1}}, {Format::f32, {0, 1, 1, 1}}).values(),
                  (std::vector<float>{0, 0}));
        EXPECT_TRUE(expert_product_of(machine, {Format::f32, {4, 4, 2, 1}}, {Format::f32, {4, 1, 0, 1}},
                                      {Format::i32, {2, 0, 1, 1}})
                        .empty());
    }
}

TEST(Matmul, GivesZerosForASkippedSlot) {
    const Tensor weights = Tensor::random(Format::q8_0, {32, 4, 3, 1});
    const Tensor x = Tensor::random(Format::f32, {32, 1, 1, 1});
    for (const Machine& machine : all_machines({4})) {
        const auto with = [&](float id) {
            return expert_product_of(machine, weights, x, Tensor::of(Format::i32, {2, 1, 1, 1}, {id, 2}))
                .values();
        };
        std::vector<float> expected = with(0);
        std::fill_n(expected.begin(), 4, 0.0F);
        EXPECT_EQ(with(-1), expected) << describe(machine);
    }
}

TEST(Matmul, RefusesAnExpertThatDoesNotExist) {
    const Tensor weights = Tensor::random(Format::q8_0, {32, 4, 3, 1});
    const Tensor x = Tensor::random(Format::f32, {32, 1, 1, 1});
    for (const Machine& machine : all_machines({4})) {
        for (const float id : {-2.0F, 3.0F}) {
            EXPECT_THROW(
                expert_product_of(machine, weights, x, Tensor::of(Format::i32, {2, 1, 1, 1}, {0, id})),
                std::runtime_error);
        }
    }
}

}  // namespace
}  // namespace ggml_openvino::kernels

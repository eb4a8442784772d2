// The kernels of a matmul's epilogue, on each instruction set.

#include "kernels/rows/elementwise.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <ostream>

#include "kernels/rows/activation.h"
#include "kernels/rows/reduction.h"
#include "tensor.h"

namespace ggml_openvino::kernels {
namespace {

using Row = std::vector<double>;

/// A kernel, and the plain loop that turns a row of `a` into a row of its result.
struct Op {
    std::string name;
    std::function<void(const Machine&, const View& a, const View& b, const View& result)> run;
    std::function<void(Row& a, const Row& b, std::int64_t token)> plain;
};

std::ostream& operator<<(std::ostream& out, const Op& op) {
    return out << op.name;
}

Op binary_op(const char* name, decltype(Op::run) run, double (*element)(double, double)) {
    return {name, std::move(run), [element](Row& a, const Row& b, std::int64_t) {
                for (std::size_t i = 0; i < a.size(); ++i) {
                    a[i] = element(a[i], b[i % b.size()]);
                }
            }};
}

double gated(double gate, double linear) {
    return gate / (1 + std::exp(-gate)) * linear;
}

void swiglu(const Machine& machine, const View& gate, const View& linear, const View& result) {
    glu(machine, Activation::silu, gate, linear, result);
}

double gelu_gated(double gate, double linear) {
    return gate * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (gate + 0.044715 * gate * gate * gate))) /
           2 * linear;
}

void geglu(const Machine& machine, const View& gate, const View& linear, const View& result) {
    glu(machine, Activation::gelu, gate, linear, result);
}

Op oai_op() {
    return binary_op(
        "swiglu_oai",
        [](const Machine& machine, const View& gate, const View& linear, const View& result) {
            swiglu_oai(machine, gate, linear, 2, 1, result);
        },
        [](double gate, double linear) {
            return gated(2 * std::min(gate, 1.0), std::clamp(linear, -1.0, 1.0) + 1) / 2;
        });
}

Op softmax_op() {
    const auto run = [](const Machine& machine, const View& x, const View& mask, const View& result) {
        softmax(machine, x, mask, 0.5F, result);
    };
    const auto plain = [](Row& x, const Row& mask, std::int64_t) {
        std::ranges::transform(x, mask, x.begin(),
                               [](double score, double bias) { return std::exp(score / 2 + bias); });
        std::ranges::transform(x, x.begin(), [total = std::reduce(x.begin(), x.end())](double weight) {
            return weight / total;
        });
    };
    return {"softmax", run, plain};
}

const Op add_op = binary_op("add", add, [](double a, double b) { return a + b; });
const Op mul_op = binary_op("mul", mul, [](double a, double b) { return a * b; });

Op norm_op() {
    constexpr float epsilon = 0.01F;
    const auto run = [](const Machine& machine, const View& x, const View&, const View& result) {
        rms_norm(machine, x, epsilon, result);
    };
    const auto plain = [](Row& x, const Row&, std::int64_t) {
        double mean = 0;
        for (const double value : x) {
            mean += value * value / static_cast<double>(x.size());
        }
        const double root = std::sqrt(mean + epsilon);
        for (double& value : x) {
            value /= root;
        }
    };
    return {"rms_norm", run, plain};
}

/// Stands for a cosine or a sine. No two nearby are equal, so reading the wrong one shows.
float wave(std::int64_t token, std::int64_t i) {
    return static_cast<float>((token * 29 + i * 7) % 101 - 50) / 50;
}

Op rotation_op(const char* name, RopePairs (*pairs_in)(std::int64_t size)) {
    const auto run = [=](const Machine& machine, const View& x, const View&, const View& result) {
        std::vector<float> cos_sin;
        for (std::int64_t token = 0; token < x.ne[2]; ++token) {
            for (std::int64_t i = 0; i < 2 * x.ne[0]; ++i) {
                cos_sin.push_back(wave(token, i));
            }
        }
        const View table{
            reinterpret_cast<std::byte*>(cos_sin.data()), Format::f32, {std::ssize(cos_sin), 1, 1, 1}, {4}};
        rope(machine, x, table, pairs_in(x.ne[0]), result);
    };
    const auto plain = [=](Row& x, const Row&, std::int64_t token) {
        const Row old = x;
        const std::int64_t size = std::ssize(x);
        const auto [first, count, adjacent] = pairs_in(size);
        for (std::int64_t i = 0; i < 2 * count; ++i) {
            const std::int64_t partner = first + (adjacent ? i ^ 1 : (i + count) % (2 * count));
            const std::int64_t own = first + i;
            x[own] = old[own] * wave(token, own) + old[partner] * wave(token, size + own);
        }
    };
    return {name, run, plain};
}

std::vector<Op> all_ops() {
    return {
        add_op,
        mul_op,
        binary_op("swiglu", swiglu, gated),
        binary_op("geglu", geglu, gelu_gated),
        oai_op(),
        softmax_op(),
        norm_op(),
        rotation_op("rotate_neighbours", [](std::int64_t size) { return RopePairs{0, size / 2, true}; }),
        rotation_op("rotate_halves", [](std::int64_t size) { return RopePairs{0, size / 2, false}; }),
        rotation_op("rotate_some_neighbours",
                    [](std::int64_t size) { return RopePairs{size / 5, size / 3, true}; }),
        rotation_op("rotate_some_halves",
                    [](std::int64_t size) { return RopePairs{size / 5, size / 3, false}; }),
    };
}

/// `Tensor::random` gives the same values for the same size, which would hide swapped operands.
Tensor second_operand(Format format, Shape shape) {
    return Tensor::random(format, shape, {.gap = 5});
}

Tensor plain_result(const Op& op, const Tensor& a, const Tensor& b, Layout layout) {
    const auto row_of = [](const Shape& ne, const std::vector<float>& values, const Shape& at) {
        const std::int64_t row = (at[3] % ne[3] * ne[2] + at[2] % ne[2]) * ne[1] + at[1] % ne[1];
        return Row(values.begin() + row * ne[0], values.begin() + (row + 1) * ne[0]);
    };
    const std::vector<float> a_values = a.values();
    const std::vector<float> b_values = b.values();
    std::vector<float> values;
    for (std::int64_t i = 0; i < a.rows(); ++i) {
        const Shape at{0, i % a.ne[1], i / a.ne[1] % a.ne[2], i / a.ne[1] / a.ne[2]};
        Row row = row_of(a.ne, a_values, at);
        op.plain(row, row_of(b.ne, b_values, at), at[2]);
        values.insert(values.end(), row.begin(), row.end());
    }
    return Tensor::of(Format::f32, a.ne, values, layout);
}

void expect_plain(const Op& op, const Tensor& a, const Tensor& b, Layout layout = padded,
                  const std::vector<int>& threads = {1}) {
    const Tensor expected = plain_result(op, a, b, layout);
    for (const Machine& machine : all_machines(threads)) {
        const Tensor result(Format::f32, a.ne, layout);
        op.run(machine, a, b, result);
        EXPECT_TRUE(agrees(result, expected))
            << op << ", " << describe(machine) << ", " << testing::PrintToString(std::pair{a.ne, b.ne});
    }
}

class Elementwise : public testing::TestWithParam<Op> {
protected:
    static constexpr Shape shape{37, 3, 4, 2};
};

INSTANTIATE_TEST_SUITE_P(Ops, Elementwise, testing::ValuesIn(all_ops()), testing::PrintToStringParamName());

TEST_P(Elementwise, TakesAnySize) {
    for (const std::int64_t size : {1, 2, 7, 8, 9, 15, 16, 17, 33, 128, 1031}) {
        // Packed, so that a step past the last row faults.
        const Shape ne{size, 2, 3, 1};
        expect_plain(GetParam(), Tensor::random(Format::f32, ne), second_operand(Format::f32, ne), {});
    }
}

TEST_P(Elementwise, TakesAnyStrides) {
    const std::vector<float> values = second_operand(Format::f32, shape).values();
    for (const Layout& from : {padded, transposed, interleaved}) {
        for (const Layout& to : {padded, transposed, interleaved}) {
            expect_plain(GetParam(), Tensor::random(Format::f32, shape, from),
                         Tensor::of(Format::f32, shape, values, from), to);
        }
    }
}

TEST_P(Elementwise, ReadsEveryScalarFormat) {
    for (const Format a : {Format::f32, Format::f16, Format::bf16}) {
        for (const Format b : {Format::f32, Format::f16, Format::bf16}) {
            expect_plain(GetParam(), Tensor::random(a, shape), second_operand(b, shape));
        }
    }
}

TEST_P(Elementwise, RoundsANarrowResultOnce) {
    const Tensor a = Tensor::random(Format::f16, shape);
    const Tensor b = second_operand(Format::f32, shape);
    for (const Machine& machine : all_machines()) {
        const Tensor wide(Format::f32, shape);
        GetParam().run(machine, a, b, wide);
        for (const Format format : {Format::f16, Format::bf16}) {
            for (const Layout& layout : {padded, transposed}) {
                const Tensor narrow(format, shape, layout);
                GetParam().run(machine, a, b, narrow);
                EXPECT_EQ(narrow.bytes(), Tensor::of(format, shape, wide.values(), layout).bytes())
                    << describe(machine) << ", " << info(format).name;
            }
        }
    }
}

TEST_P(Elementwise, WritesOverEitherSource) {
    for (const Machine& machine : all_machines()) {
        for (const Format format : {Format::f32, Format::f16}) {
            for (const int overwritten : {0, 1}) {
                const std::array sources{Tensor::random(format, shape), second_operand(format, shape)};
                const Tensor apart(format, shape);
                GetParam().run(machine, sources[0], sources[1], apart);
                GetParam().run(machine, sources[0], sources[1], sources[overwritten]);
                EXPECT_EQ(sources[overwritten].values(), apart.values())
                    << describe(machine) << ", " << info(format).name << ", source " << overwritten;
            }
        }
    }
}

TEST_P(Elementwise, TakesEmptyViews) {
    for (const Machine& machine : all_machines({4})) {
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            View nothing{.ne = shape};
            nothing.ne[axis] = 0;
            EXPECT_NO_THROW(GetParam().run(machine, nothing, nothing, nothing));
        }
    }
}

TEST(ElementwiseOps, AreRightOnAnyNumberOfThreads) {
    // Enough to wake 64 threads. Halves pass through each thread's scratch.
    const Shape shape{515, 7, 97, 3};
    const Tensor a = Tensor::random(Format::f16, shape);
    const Tensor b = second_operand(Format::f32, shape);
    for (const Op& op : all_ops()) {
        expect_plain(op, a, b, padded, {2, 7, 64});
    }
}

TEST(ElementwiseOps, RepeatTheSecondOperandAlongAnyAxes) {
    const Tensor a = Tensor::random(Format::f32, {21, 4, 6, 2});
    for (const Shape& shape :
         {Shape{1, 1, 1, 1}, {21, 1, 1, 1}, {1, 4, 6, 2}, {7, 4, 1, 2}, {21, 2, 3, 1}, {3, 1, 2, 2}}) {
        for (const Op& op : {add_op, mul_op}) {
            expect_plain(op, a, second_operand(Format::f32, shape));
            expect_plain(op, a, Tensor::random(Format::f16, shape, transposed));
        }
    }
}

TEST(RmsNorm, KeepsARowOfZeros) {
    const Tensor zeros = Tensor::of(Format::f32, {19, 1, 1, 1}, std::vector(19, 0.0F));
    expect_plain(norm_op(), zeros, zeros);
}

TEST(Argsort, KeepsTheOrderOfEqualElementsAndFindsAPlaceForNan) {
    const Tensor x = Tensor::of(Format::f32, {7, 1, 1, 1}, {2, 0.0F, NAN, -INFINITY, 2, -0.0F, -3});
    for (const auto& [descending, expected] : {std::pair{false, std::array{3, 6, 1, 5, 0, 4, 2}},
                                               std::pair{true, std::array{2, 0, 4, 1, 5, 6, 3}}}) {
        std::array<int, 7> places{};
        argsort(machine_of(Isa::reference), x, descending,
                {reinterpret_cast<std::byte*>(places.data()), Format::i32, x.ne, {4}});
        EXPECT_EQ(places, expected);
    }
}

TEST(Swiglu, IsRightAtAnyMagnitude) {
    std::vector<float> gates;
    for (const float magnitude :
         {0.0F, 1e-20F, 1.0F, 17.0F, 63.0F, 65.0F, 87.0F, 89.0F, 200.0F, 1e9F, 3e38F}) {
        gates.insert(gates.end(), {magnitude, -magnitude});
    }
    const Shape shape{std::ssize(gates), 1, 1, 1};
    const Tensor gate = Tensor::of(Format::f32, shape, gates);
    const Tensor linear = Tensor::of(Format::f32, shape, std::vector(gates.size(), -0.5F));
    // The vector paths give 0 for a gate below -64, where the true value is less than this.
    constexpr double flushed = 1e-26;
    for (const Machine& machine : all_machines()) {
        const Tensor result(Format::f32, shape);
        swiglu(machine, gate, linear, result);
        const std::vector<float> values = result.values();
        for (std::size_t i = 0; i < gates.size(); ++i) {
            const double expected = gated(gates[i], -0.5);
            EXPECT_NEAR(values[i], expected, gates[i] < -64 ? flushed : 5e-6 * std::abs(expected))
                << describe(machine) << ", gate " << gates[i];
        }
    }
}

}  // namespace
}  // namespace ggml_openvino::kernels

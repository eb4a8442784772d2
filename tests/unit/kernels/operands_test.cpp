// Kernels that are given an operand that is too small, or has gaps. Each tensor ends at a page that faults.

#include <gmock/gmock.h>

#include <functional>
#include <vector>

#include "kernels/recurrent/delta_net.h"
#include "kernels/recurrent/ssm.h"
#include "kernels/recurrent/wkv.h"
#include "kernels/rows/elementwise.h"
#include "tensor.h"

namespace ggml_openvino::kernels {
namespace {

using Operands = std::vector<Tensor>;

/// `run` must take operands of these shapes. With any one axis of any one halved, it may compute or throw,
/// but each operand must make it throw for some axis, and so must rows with gaps.
void expect_checked(const std::vector<Shape>& shapes, const std::function<void(const Operands&)>& run) {
    Operands operands;
    for (const Shape& shape : shapes) {
        operands.push_back(Tensor::random(Format::f32, shape));
    }
    run(operands);
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        const auto throws_with = [&](const Shape& shape, const Layout& layout) {
            Operands changed = operands;
            changed[i] = Tensor::random(Format::f32, shape, layout);
            try {
                run(changed);
                return false;
            } catch (const std::runtime_error& error) {
                EXPECT_THAT(error.what(), testing::HasSubstr("a kernel needs its"));
                return true;
            }
        };
        int refusals = 0;
        for (std::size_t axis = 0; axis < 4; ++axis) {
            Shape smaller = shapes[i];
            smaller[axis] = (smaller[axis] + 1) / 2;
            refusals += throws_with(smaller, {}) ? 1 : 0;
        }
        refusals += throws_with(shapes[i], transposed) ? 1 : 0;
        EXPECT_GT(refusals, 0) << "operand " << i;
    }
}

TEST(Operands, OfRopeAreChecked) {
    const Tensor x = Tensor::random(Format::f32, {16, 2, 6, 1});
    expect_checked({{32, 6, 1, 1}}, [&](const Operands& o) { rope({}, x, o[0], {0, 8, true}, x); });
    const Tensor table = Tensor::random(Format::f32, {32, 6, 1, 1});
    EXPECT_THAT([&] { rope({}, x, table, {2, 8, true}, x); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("8 pairs from channel 2")));
}

TEST(Operands, OfTheDeltaNetAreChecked) {
    const Shape series{8, 4, 6, 2};
    expect_checked(
        {series, series, series, series, {1, 4, 6, 2}, {8, 8, 4, 2}, {32, 28, 1, 1}},
        [](const Operands& o) { gated_delta_net({}, {o[0], o[1], o[2], o[3], o[4], o[5], true, o[6]}); });
}

TEST(Operands, OfTheSelectiveScanAreChecked) {
    const Tensor ids = Tensor::of(Format::i32, {2, 1, 1, 1}, {0, 0});
    const Shape grouped{8, 2, 6, 2};
    expect_checked(
        {{8, 4, 4, 2}, {4, 4, 6, 2}, {4, 6, 2, 1}, {8, 4, 1, 1}, grouped, grouped, {448, 1, 1, 1}},
        [&](const Operands& o) { ssm_scan({}, {o[0], o[1], o[2], o[3], o[4], o[5], ids.view(), o[6]}); });
}

TEST(Operands, OfTheRwkvScansAreChecked) {
    const Shape series{8, 4, 6, 1};
    std::vector<Shape> shapes{series, series, series, series, {256, 2, 1, 1}, {32, 22, 1, 1}};
    const auto common = [](const Operands& o) { return Wkv{o[0], o[1], o[2], o[3], o[4], o[5]}; };
    expect_checked(shapes, [&](const Operands& o) { gated_linear_attention({}, common(o), 1); });
    shapes.push_back({8, 4, 1, 1});
    expect_checked(shapes, [&](const Operands& o) { rwkv_wkv6({}, common(o), o[6]); });
    shapes.back() = series;
    shapes.push_back(series);
    expect_checked(shapes, [&](const Operands& o) { rwkv_wkv7({}, common(o), o[6], o[7]); });
}

}  // namespace
}  // namespace ggml_openvino::kernels

// The kernels that copy, join, gather and scatter rows.

#include "kernels/rows/copy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <iterator>
#include <numeric>
#include <stdexcept>

#include "tensor.h"

namespace ggml_openvino::kernels {
namespace {

void expect_copy(const Tensor& from, Format format, Shape shape, Layout layout = {},
                 const std::vector<int>& threads = {1}) {
    const Tensor expected = from.format == format && info(format).block_elements > 1
                                ? from
                                : Tensor::of(format, shape, from.values(), layout);
    for (const Machine& machine : all_machines(threads)) {
        const Tensor to(format, shape, layout);
        copy(machine, from, to);
        // Decoding may give either zero, so only encoders are held to their bits.
        const bool encoded = from.format == Format::f32;
        EXPECT_TRUE(encoded ? to.bytes() == expected.bytes() : to.values() == expected.values())
            << describe(machine) << ", " << info(from.format).name << " to " << info(format).name;
    }
}

std::vector<std::uint16_t> encoded_bits(const Machine& machine, Format format,
                                        const std::vector<float>& values) {
    const Shape shape{std::ssize(values), 1, 1, 1};
    const Tensor to(format, shape);
    copy(machine, Tensor::of(Format::f32, shape, values), to);
    std::vector<std::uint16_t> bits(values.size());
    std::memcpy(bits.data(), to.data, bits.size() * sizeof(std::uint16_t));
    return bits;
}

TEST(Copy, ConvertsBetweenAllFormats) {
    for (const Format from : decodable_formats()) {
        for (const Format to : decodable_formats()) {
            const std::int64_t block = std::max(info(from).block_elements, info(to).block_elements);
            const Shape shape{block == 1 ? 37 : 3 * block, 3, 2, 1};
            if (converts(from, to)) {
                expect_copy(Tensor::random(from, shape, padded), to, shape);
            }
        }
    }
    expect_copy(Tensor::random(Format::f32, {9, 2, 1, 1}), Format::i32, {18, 1, 1, 1});
    expect_copy(Tensor::random(Format::i32, {9, 2, 1, 1}), Format::f32, {18, 1, 1, 1});
    EXPECT_FALSE(converts(Format::f32, Format::q4_k));
    EXPECT_FALSE(converts(Format::i64, Format::f32));
}

TEST(Copy, TakesElementsInOrderWhateverTheShapes) {
    const std::array layouts{Layout{}, padded, transposed, interleaved};
    for (const Layout& from_layout : layouts) {
        for (const Layout& to_layout : layouts) {
            const Tensor from = Tensor::random(Format::f32, {3, 160, 2, 2}, from_layout);
            expect_copy(from, Format::f32, from.ne, to_layout);
            expect_copy(from, Format::f16, {80, 3, 4, 2}, to_layout);
            expect_copy(from, Format::q8_0, {96, 5, 2, 2}, to_layout);
        }
    }
}

TEST(Copy, IsRightOnAnyNumberOfThreads) {
    const Tensor from = Tensor::random(Format::f32, {515, 301, 1, 1}, transposed);
    expect_copy(from, Format::f16, from.ne, {}, {2, 64});
    expect_copy(from, Format::f32, {301, 515, 1, 1}, padded, {3});
}

TEST(Copy, RoundsToNearestEven) {
    for (const Machine& machine : all_machines()) {
        EXPECT_EQ(encoded_bits(machine, Format::f16,
                               {1 + 0x1p-11F, 1 + 0x3p-11F, 65519, 65520, 0x1p-25F, 0x3p-25F, -0.0F, NAN}),
                  (std::vector<std::uint16_t>{0x3c00, 0x3c02, 0x7bff, 0x7c00, 0, 2, 0x8000, 0x7e00}));
        EXPECT_EQ(encoded_bits(machine, Format::bf16,
                               {1 + 0x1p-8F, 1 + 0x3p-8F, -INFINITY, std::bit_cast<float>(0x7fffffff)}),
                  (std::vector<std::uint16_t>{0x3f80, 0x3f82, 0xff80, 0x7fff}));
    }
}

TEST(Copy, KeepsEveryFiniteHalfThroughF32) {
    const Tensor halves(Format::f16, {0x7c00, 2, 1, 1});
    for (int i = 0; i < 2 * 0x7c00; ++i) {
        reinterpret_cast<std::uint16_t*>(halves.data)[i] = i % 0x7c00 | i / 0x7c00 << 15;
    }
    for (const Machine& machine : all_machines()) {
        const Tensor floats(Format::f32, halves.ne);
        const Tensor back(Format::f16, halves.ne);
        copy(machine, halves, floats);
        copy(machine, floats, back);
        EXPECT_TRUE(floats.values() == halves.values() && back.bytes() == halves.bytes())
            << describe(machine);
    }
}

TEST(GetRows, PicksFromEachMatrix) {
    const std::vector<float> picks{4, 0, 4, 1, 2, 3};
    const Tensor ids = Tensor::of(Format::i32, {3, 2, 1, 1}, picks, padded);
    for (const Format format : decodable_formats()) {
        const Tensor from = Tensor::random(format, {256, 5, 2, 1}, interleaved);
        const std::vector<float> values = from.values();
        std::vector<float> expected;
        for (std::int64_t i = 0; i < 6; ++i) {
            const auto row = values.begin() + (i / 3 * 5 + static_cast<std::int64_t>(picks[i])) * 256;
            expected.insert(expected.end(), row, row + 256);
        }
        for (const Machine& machine : all_machines()) {
            const Tensor to(Format::f32, {256, 3, 2, 1}, padded);
            get_rows(machine, from, ids, to);
            EXPECT_TRUE(to.values() == expected) << describe(machine) << ", " << info(format).name;
        }
    }
}

/// Writes `rows` rows to every other row of two matrices, backwards.
void expect_set_rows(Format format, std::int64_t width, std::int64_t rows, Format id_format) {
    const Tensor from = Tensor::random(Format::f32, {width, rows, 2, 1}, padded);
    const std::vector<float> values = from.values();
    const Shape shape{width, 2 * rows, 2, 1};
    const std::vector<float> before(4 * rows * width, 1);
    std::vector<float> after = before;
    std::vector<float> targets(rows);
    for (std::int64_t i = 0; i < 2 * rows; ++i) {
        const std::int64_t target = 2 * (rows - 1 - i % rows);
        targets[i % rows] = static_cast<float>(target);
        std::copy_n(&values[i * width], width, &after[(i / rows * 2 * rows + target) * width]);
    }
    const Tensor expected = Tensor::of(format, shape, after);
    for (const Machine& machine : all_machines({1, 64})) {
        const Tensor to = Tensor::of(format, shape, before);
        set_rows(machine, from, Tensor::of(id_format, {rows, 1, 1, 1}, targets), to);
        EXPECT_TRUE(to.bytes() == expected.bytes()) << describe(machine) << ", " << info(format).name;
    }
}

TEST(SetRows, WritesOnlyTheNamedRows) {
    for (const Format format : all_formats()) {
        if (info(format).writable) {
            expect_set_rows(format, 96, 7, Format::i64);
        }
    }
    expect_set_rows(Format::f16, 67, 600, Format::i32);
}

TEST(SetRows, ScattersRowsOfOneElement) {
    expect_set_rows(Format::f16, 1, 9001, Format::i64);
    expect_set_rows(Format::f32, 1, 300, Format::i32);
}

TEST(SetRows, FillsATransposedCache) {
    constexpr std::int64_t width = 24;
    constexpr std::int64_t tokens = 37;
    constexpr std::int64_t cells = 50;
    const Tensor from = Tensor::random(Format::f32, {1, width * tokens, 1, 1});
    const std::vector<float> values = from.values();
    std::vector<float> targets;
    std::vector<float> expected(width * cells, 1);
    const std::vector<float> before = expected;
    for (std::int64_t i = 0; i < width * tokens; ++i) {
        const std::int64_t target = i % width * cells + 5 + i / width;
        targets.push_back(static_cast<float>(target));
        expected[target] = values[i];
    }
    for (const Machine& machine : all_machines()) {
        const Tensor to = Tensor::of(Format::f32, {1, width * cells, 1, 1}, before);
        set_rows(machine, from, Tensor::of(Format::i64, {width * tokens, 1, 1, 1}, targets), to);
        EXPECT_TRUE(to.values() == expected) << describe(machine);
    }
}

TEST(Rows, RefuseARowThatDoesNotExist) {
    const Tensor table = Tensor::random(Format::f32, {8, 3, 1, 1});
    const Tensor rows = Tensor::random(Format::f32, {8, 2, 1, 1});
    const std::vector<std::uint8_t> before = table.bytes();
    for (const float id : {-1.0F, 3.0F}) {
        EXPECT_THROW(get_rows({}, table, Tensor::of(Format::i32, {2, 1, 1, 1}, {0, id}), rows),
                     std::runtime_error);
        EXPECT_THROW(set_rows({}, rows, Tensor::of(Format::i64, {2, 1, 1, 1}, {0, id}), table),
                     std::runtime_error);
    }
    EXPECT_THROW(set_rows({}, rows, Tensor::of(Format::i64, {2, 1, 1, 1}, {0, 0x1p32F}), table),
                 std::runtime_error);
    EXPECT_EQ(table.bytes(), before);
}

TEST(Rows, TakeEmptyViews) {
    const Tensor table(Format::f16, {8, 3, 1, 1});
    const Tensor none(Format::f32, {8, 0, 1, 1});
    const Tensor ids(Format::i32, {0, 1, 1, 1});
    for (const Machine& machine : all_machines({4})) {
        copy(machine, none, Tensor(Format::f16, {0, 4, 1, 1}));
        get_rows(machine, table, ids, none);
        set_rows(machine, none, ids, table);
    }
}

TEST(Concatenate, JoinsBlocksAlongAnyAxis) {
    for (int axis = 0; axis < 4; ++axis) {
        const Shape shape{64, 3, 2, 2};
        Shape twice = shape;
        Shape thrice = shape;
        twice[axis] *= 2;
        thrice[axis] *= 3;
        const Tensor first = Tensor::random(Format::q4_0, shape, interleaved);
        const Tensor second = Tensor::random(Format::q4_0, twice, padded);
        const Tensor both(Format::q4_0, thrice);
        concat({}, first, second, axis, both);

        // The result takes one run of the first, and then two of the second.
        const std::int64_t run = std::reduce(shape.begin(), shape.begin() + axis + 1, 1L, std::multiplies{});
        const std::vector<float> ones = first.values();
        const std::vector<float> twos = second.values();
        std::vector<float> expected;
        for (std::int64_t at = 0; at < std::ssize(ones); at += run) {
            std::copy_n(ones.begin() + at, run, std::back_inserter(expected));
            std::copy_n(twos.begin() + 2 * at, 2 * run, std::back_inserter(expected));
        }
        EXPECT_EQ(both.values(), expected) << axis;
    }
}

TEST(Rows, DoNotForkForOneToken) {
    const Machine machine{tested_isas().back(), 64, [](int, const std::function<void(int)>&) { FAIL(); }};
    const Tensor row = Tensor::random(Format::f32, {4096, 1, 1, 1});
    const Tensor table(Format::f16, row.ne);
    const Tensor ids = Tensor::of(Format::i32, {1, 1, 1, 1}, {0});
    copy(machine, row, table);
    set_rows(machine, row, ids, table);
    get_rows(machine, table, ids, row);
}

TEST(Caches, KeepANaNInEveryFormat) {
    std::vector<float> row(32, 0.5F);
    row[9] = std::nanf("");
    for (const Format format : decodable_formats()) {
        if (info(format).writable && format != Format::i32) {
            for (const Machine& machine : all_machines()) {
                const Tensor cache(format, {32, 1, 1, 1});
                copy(machine, Tensor::of(Format::f32, cache.ne, row), cache);
                EXPECT_TRUE(std::isnan(cache.values()[9])) << info(format).name << ", " << describe(machine);
            }
        }
    }
}

}  // namespace
}  // namespace ggml_openvino::kernels

// Decoding and encoding each format, against ggml.

#include "formats/format.h"

#include <dlfcn.h>
#include <ggml.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <stdexcept>

#include "formats/affine.h"
#include "formats/codebooks.h"
#include "kernels/rows/copy.h"
#include "tensor.h"

namespace ggml_openvino::kernels {
namespace {

std::vector<Format> quantized_formats(bool writable_only) {
    std::vector<Format> result = decodable_formats();
    std::erase_if(result, [&](Format format) {
        return info(format).block_elements == 1 || (writable_only && !info(format).writable);
    });
    return result;
}

std::string format_name(const testing::TestParamInfo<Format>& test) {
    return std::string(info(test.param).name);
}

/// By symbol, which also reaches the types of a host that is newer than the headers.
template <typename Function>
Function* host_function(const std::string& symbol) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, symbol.c_str()));
}

/// Random bytes, scales included: enough to name every point of a codebook.
Tensor random_bytes(Format format) {
    Tensor tensor(format, {info(format).block_elements * 1501, 1, 1, 1});
    std::minstd_rand generator(tensor.nb[1]);
    std::generate_n(tensor.data, tensor.nb[1], [&] { return static_cast<std::byte>(generator() >> 8); });
    return tensor;
}

class Quantized : public testing::TestWithParam<Format> {};

INSTANTIATE_TEST_SUITE_P(Formats, Quantized, testing::ValuesIn(quantized_formats(false)), format_name);

TEST_P(Quantized, DecodesAsTheHostDoes) {
    const std::string name(info(GetParam()).name);
    auto* const dequantize = host_function<void(const void*, float*, std::int64_t)>("dequantize_row_" + name);
    if (dequantize == nullptr && GetParam() == Format::q2_0) {
        GTEST_SKIP() << "ggml " << ggml_version() << " has no " << name;
    }
    ASSERT_NE(dequantize, nullptr);
    const Tensor blocks = random_bytes(GetParam());
    std::vector<float> expected(blocks.ne[0]);
    dequantize(blocks.data, expected.data(), blocks.ne[0]);
    for (const Machine& machine : all_machines()) {
        const Tensor decoded(Format::f32, blocks.ne);
        copy(machine, blocks, decoded);
        const std::vector<float> values = decoded.values();
        for (std::size_t i = 0; i < values.size(); ++i) {
            ASSERT_TRUE(std::isfinite(expected[i]) ? values[i] == expected[i] : !std::isfinite(values[i]))
                << describe(machine) << ": element " << i << " is " << values[i] << ", not " << expected[i];
        }
    }
}

TEST_P(Quantized, SplitsIntoItsAffineForm) {
    const Affine& form = affine(GetParam());
    const Tensor blocks = Tensor::random(GetParam(), {256 * 40, 1, 1, 1});
    constexpr float untouched = 12345;
    std::vector<std::uint8_t> codes(blocks.ne[0]);
    std::vector<float> scales(codes.size() / form.group);
    std::vector<float> minimums(scales.size(), untouched);
    split(GetParam(), blocks.data, blocks.ne[0], codes.data(), scales.data(), minimums.data());

    EXPECT_EQ(std::ranges::max(codes) >> (form.bits - 1), 1) << "the top bit is needed, and no more";
    EXPECT_EQ(std::ranges::count(minimums, untouched), form.has_minimum ? 0 : std::ssize(minimums));
    const std::vector<float> values = blocks.values();
    for (std::size_t i = 0; i < codes.size(); ++i) {
        const float minimum = form.has_minimum ? minimums[i / form.group] : 0;
        ASSERT_EQ(scales[i / form.group] * static_cast<float>(codes[i] - form.zero) + minimum, values[i])
            << i;
    }
}

class Writable : public testing::TestWithParam<Format> {};

INSTANTIATE_TEST_SUITE_P(Formats, Writable, testing::ValuesIn(quantized_formats(true)), format_name);

TEST_P(Writable, EncodesAsTheHostDoes) {
    auto* const quantize = host_function<void(const float*, void*, std::int64_t)>(
        "quantize_row_" + std::string(info(GetParam()).name) + "_ref");
    ASSERT_NE(quantize, nullptr);
    const Shape shape{32 * 300, 1, 1, 1};
    std::vector<float> values = Tensor::random(Format::f32, shape).values();
    std::fill_n(values.begin(), 32, 0.0F);
    std::fill_n(values.begin() + 32, 32, -1.5F);
    for (std::size_t i = 64; i < values.size(); ++i) {
        values[i] = std::ldexp(values[i], static_cast<int>(i / 32 % 30) - 20);
    }
    const Tensor expected(GetParam(), shape);
    quantize(values.data(), expected.data, shape[0]);
    for (const Machine& machine : all_machines()) {
        const Tensor blocks(GetParam(), shape);
        copy(machine, Tensor::of(Format::f32, shape, values), blocks);
        // Under a scale of 0, the host's iq4_nl leaves the codes undefined.
        const auto tail = [&](const Tensor& tensor) {
            const std::vector<std::uint8_t> bytes = tensor.bytes();
            return std::vector(bytes.begin() + tensor.nb[0], bytes.end());
        };
        EXPECT_TRUE(blocks.values() == expected.values() && tail(blocks) == tail(expected))
            << describe(machine);
    }
}

/// By the definition of the format, since the ggml that these tests link lacks it.
float e4m3(int bits) {
    const int exponent = bits >> 3 & 15;
    const float magnitude =
        std::ldexp(static_cast<float>((exponent > 0 ? 8 : 0) + bits % 8), std::max(exponent, 1) - 10);
    return bits % 128 == 127 ? NAN : bits < 128 ? magnitude : -magnitude;
}

TEST(F8, EveryCodeDecodes) {
    const Tensor codes(Format::f8_e4m3, {256, 1, 1, 1});
    std::generate_n(codes.data, 256, [bits = 0]() mutable { return static_cast<std::byte>(bits++); });
    for (const Machine& machine : all_machines()) {
        const Tensor decoded(Format::f32, codes.ne);
        copy(machine, codes, decoded);
        const std::vector<float> values = decoded.values();
        for (int bits = 0; bits < 256; ++bits) {
            EXPECT_TRUE(std::isnan(e4m3(bits)) ? std::isnan(values[bits]) : values[bits] == e4m3(bits))
                << describe(machine) << ": " << bits;
        }
    }
}

// What ggml 1.0.0 gives: ties go to the even code, and what is too large to the largest.
TEST(F8, EncodesAsGgmlDoes) {
    const std::vector<float> values{448,     465,      INFINITY,  -INFINITY, -NAN,   1.0625F,
                                    1.1875F, 0x1p-10F, 0x1.8p-9F, -0.0F,     -1e-9F, 0x1.01p-10F};
    const Shape shape{std::ssize(values), 1, 1, 1};
    const Tensor codes(Format::f8_e4m3, shape);
    copy(this_thread(), Tensor::of(Format::f32, shape, values), codes);
    EXPECT_EQ(codes.bytes(),
              (std::vector<std::uint8_t>{0x7e, 0x7e, 0x7e, 0xfe, 0x7f, 0x38, 0x3a, 0, 2, 0x80, 0x80, 1}));
}

TEST(Format, IsFoundByItsName) {
    for (const Format format : all_formats()) {
        EXPECT_EQ(find_format(info(format).name), format);
    }
    EXPECT_EQ(find_format("q4_K"), Format::q4_k);
    EXPECT_EQ(find_format("q8_K"), std::nullopt);
    EXPECT_THROW(affine(Format::f16), std::runtime_error);
}

TEST(Format, CoversEveryTypeThatTheHostDecodes) {
    for (int type = 0; type < GGML_TYPE_COUNT; ++type) {
        const ggml_type_traits& traits = *ggml_get_type_traits(static_cast<ggml_type>(type));
        if (traits.to_float != nullptr) {
            const std::optional<Format> format = find_format(traits.type_name);
            ASSERT_TRUE(format) << traits.type_name;
            EXPECT_EQ(info(*format).block_elements, traits.blck_size) << traits.type_name;
            EXPECT_EQ(info(*format).block_bytes, traits.type_size) << traits.type_name;
        }
    }
}

class LostCodebook : public testing::Test {
    void TearDown() override { learn_codebooks(ggml_dequantizer); }
};

TEST_F(LostCodebook, HidesTheFormatsThatNeedIt) {
    const Tensor blocks = Tensor::random(Format::iq1_m, {256, 1, 1, 1});
    learn_codebooks([](std::string_view name, std::int64_t elements, std::int64_t bytes) {
        return name == "iq1_s" ? nullptr : ggml_dequantizer(name, elements, bytes);
    });
    for (const Format format : all_formats()) {
        EXPECT_EQ(find_format(info(format).name).has_value(),
                  format != Format::iq1_s && format != Format::iq1_m);
    }
    EXPECT_THROW(static_cast<void>(blocks.values()), std::runtime_error);
}

TEST_F(LostCodebook, IsNotLearntFromValuesThatTheLayoutCannotHold) {
    static float value = 0;
    for (const float wrong : {0.5F, 1000.0F, NAN}) {
        value = wrong;
        learn_codebooks([](std::string_view, std::int64_t, std::int64_t) -> Dequantizer {
            return [](const void*, float* to, std::int64_t count) { std::fill_n(to, count, value); };
        });
        for (const Format format : all_formats()) {
            EXPECT_NE(find_format(info(format).name).has_value(), info(format).name.starts_with("iq"));
        }
    }
}

TEST_F(LostCodebook, IsNotLearntIfItsPointsDoNotPack) {
    static std::int64_t magnitudes = 0;
    for (const int count : {4, 5, 8, 9}) {
        magnitudes = count;
        learn_codebooks([](std::string_view, std::int64_t, std::int64_t) -> Dequantizer {
            return [](const void*, float* to, std::int64_t size) {
                std::generate_n(to, size, [i = 0]() mutable { return static_cast<float>(i++ % magnitudes); });
            };
        });
        EXPECT_EQ(find_format("iq2_xs").has_value(), count <= 4);
        EXPECT_EQ(find_format("iq3_xxs").has_value(), count <= 8);
    }
}

}  // namespace
}  // namespace ggml_openvino::kernels

// The blocks that a model makes for a resident KV cache are ggml's, and it reads them as ggml does.

#include "targets/device/rounding.h"

#include <gtest/gtest.h>
#include <openvino/core/model.hpp>
#include <openvino/op/parameter.hpp>
#include <openvino/runtime/compiled_model.hpp>

#include <cmath>
#include <cstring>
#include <vector>

#include "formats/codec.h"
#include "runtime/device.h"

namespace ggml_openvino::device {
namespace {

using formats::Format;

TEST(PlainBlocks, HoldWhatTheCodecWouldStore) {
    constexpr std::size_t blocks = 5;
    constexpr std::int64_t count = 32 * blocks;
    std::vector<float> numbers(count);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        numbers[i] = std::sin(static_cast<float>(i * i)) + 0.1F;
    }
    const runtime::Device device(settings());
    for (const Format format : {Format::q8_0, Format::q4_0, Format::q4_1, Format::q5_0, Format::q5_1}) {
        const auto x = std::make_shared<ov::op::v0::Parameter>(ov::element::f32, ov::Shape{blocks, 32});
        const EncodedBlocks encoded = encode_blocks(x, format);
        const ov::OutputVector outputs{encoded.bytes, encoded.factors, decode_blocks(encoded, format)};
        const runtime::Blob blob = runtime::Blob::temporary(
            device.compile(std::make_shared<ov::Model>(outputs, ov::ParameterVector{x})));
        ov::InferRequest request = device.import(blob, 0).create_infer_request();
        request.set_input_tensor(ov::Tensor(ov::element::f32, x->get_shape(), numbers.data()));
        request.infer();

        const formats::FormatInfo& info = formats::info(format);
        const auto block_bytes = static_cast<std::size_t>(info.block_bytes);
        const auto* bytes = static_cast<const std::byte*>(request.get_output_tensor(0).data());
        const auto* factors = static_cast<const std::byte*>(request.get_output_tensor(1).data());
        const std::size_t factor_bytes = request.get_output_tensor(1).get_byte_size() / blocks;
        std::vector made(bytes, bytes + blocks * block_bytes);
        for (std::size_t block = 0; block < blocks; ++block) {
            std::memcpy(&made[block * block_bytes], factors + block * factor_bytes, factor_bytes);
        }
        std::vector<std::byte> expected(made.size());
        formats::encode(numbers.data(), {expected.data(), format, info.block_bytes}, count);
        EXPECT_EQ(made, expected) << info.name;

        std::vector<float> read(count);
        formats::decode({expected.data(), format, info.block_bytes}, read.data(), count);
        for (std::size_t i = 0; i < read.size(); ++i) {
            // The plugin may skip the rounding of the factors to f16.
            ASSERT_NEAR(request.get_output_tensor(2).data<float>()[i], read[i], 2e-3) << info.name << i;
        }
    }
}

}  // namespace
}  // namespace ggml_openvino::device

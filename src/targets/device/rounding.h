#pragma once

// A KV cache in a narrow format rounds its rows. A model must round the new ones too, before it attends them.
// Where such a cache is resident, the model also makes and reads its blocks.

#include <cstdint>

#include "formats/format.h"
#include "lower/value.h"

namespace ggml_openvino::device {

using lower::Value;

/// What is read back after `x` is stored in f8 or a quantized format, but for the rounding of its scales. So
/// a cache's new rows count for what they will be in later runs. Other formats leave `x` as it is.
Value rounded(const Value& x, formats::Format format);

/// Whether the functions below know the format. Such a block has its factors, then any fifth bits of its
/// codes, and then their bytes or nibbles.
bool has_plain_blocks(formats::Format format);

/// The f16 numbers with which a block starts: its scale, and its minimum if it has one.
std::int32_t factors_in_block(formats::Format format);

struct EncodedBlocks {
    /// u8 of [blocks, bytes of one]. Those of the factors mean nothing, since no op gives a number's bits.
    Value bytes;
    Value factors;  ///< f16 of [blocks, factors of one].
};

EncodedBlocks encode_blocks(const Value& x, formats::Format format);

/// [blocks, elements of one]
Value decode_blocks(const EncodedBlocks& blocks, formats::Format format);

}  // namespace ggml_openvino::device

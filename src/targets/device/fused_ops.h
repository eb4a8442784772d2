#pragma once

// The spellings that reach the GPU plugin's fused kernels. Rules and trials share them, so that what is tried
// is what runs. Each is as OpenVINO 2026.5 wants it, and many near misses are slow or silently wrong.

#include <cstddef>
#include <optional>

#include "lower/value.h"

namespace ov {
class CompiledModel;
}  // namespace ov

namespace ggml_openvino::device {

using lower::Value;

/// A KV cache that is written in place: the plugin's StatelessKV.
struct UpdatedCache {
    Value whole;    ///< Must be a result, which is bound to the same memory as the cache.
    Value leading;  ///< The first cells of each stream. It may have one user, which must not be a reshape.
};

/// `cache` is a named input of [streams, cells, heads, width], and `rows` has as many cells as there are
/// `ids`. `length` is a vector with the number of leading cells, which are no fewer than that.
UpdatedCache update_cache(const Value& cache, const Value& ids, const Value& rows, const Value& length);

/// How many of those the plugin has really made in place, with nothing between them and attention. Any other
/// misses its rows, or is read with the wrong strides.
std::ptrdiff_t count_updates_in_place(const ov::CompiledModel& model);

/// The operands of attention, which are all f16.
struct AttentionOperands {
    Value queries;  ///< [sequences, heads, tokens, width], with static heads and width.
    Value keys;     ///< [sequences, cells, shared heads, width], likewise.
    Value values;
    std::optional<Value> mask;  ///< Finite, and broadcasts to [sequences, heads, tokens, cells].
    float scale = 1;
};

/// [sequences, heads, tokens, width]. A token that attends to nothing gets any values.
Value fused_attention(const AttentionOperands& operands);

/// `x` is [1 or slots, tokens, columns], `experts` a compressed constant of [experts, rows, columns], and
/// `ids` [tokens, slots]. Gives [slots, tokens, rows].
Value gather_matmul(const Value& x, const Value& experts, const Value& ids);

struct ScanResult {
    Value outputs;  ///< [sequences, tokens, heads, width]
    Value state;
};

/// `q`, `k` and `v` are [sequences, tokens, heads, width], and `gate` and `beta` lack the last axis. The
/// state is [sequences, heads, width of v, width of k].
ScanResult gated_delta_net(const Value& q, const Value& k, const Value& v, const Value& gate,
                           const Value& beta, const Value& state);

/// Mamba 2's. `x` is [sequences, tokens, heads, width], and `intervals` lacks the last axis. There is a rate
/// for each head. `b` and `c` are [sequences, tokens, groups, length], and the state is [sequences, heads,
/// width, length].
ScanResult selective_scan(const Value& x, const Value& intervals, const Value& rates, const Value& b,
                          const Value& c, const Value& state);

}  // namespace ggml_openvino::device

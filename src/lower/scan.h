#pragma once

// The plain decomposition that all recurrent ops share: a Loop with a step for each token.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "graph/geometry.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

class Lowering;

/// A matrix for each head of each sequence, which every token updates and reads in turn. Only tokens may be
/// padded.
struct Recurrence {
    struct Step {
        Value state;
        Value output;  ///< [sequences, heads, 1, any]
    };

    /// `inputs` are one token of each series, as [sequences, heads, 1, any], and then the constants. It may
    /// use no other value that is not a literal.
    using Body = std::function<Step(const Value& state, std::span<const Value> inputs)>;

    graph::Number tokens;                      ///< The size that counts the tokens of a sequence...
    std::optional<graph::Number> sequences{};  ///< ...or those of so many sequences, one after the other.
    std::vector<Value> series;  ///< [sequences, tokens, heads, any], or [1, all their tokens, ...]
    std::vector<Value> constants{};
    Value state;                 ///< [sequences, heads, any, any]
    std::int32_t snapshots = 1;  ///< After how many of the last tokens the state is wanted.
    Body body;
};

struct Scanned {
    Value outputs;  ///< [sequences, tokens, heads, any]
    Value states;   ///< [snapshots, sequences, heads, any, any], newest first.
    Value tokens;   ///< How many of a sequence's outputs are not padding.
};

/// Runs the recurrence as a Loop.
Scanned scan(Lowering& l, const Recurrence& recurrence);

/// Writes the outputs and then the states, which is how each of ggml's scans lays out its result.
void write_scanned(Lowering& l, graph::TensorId result, const Scanned& scanned);

}  // namespace ggml_openvino::lower

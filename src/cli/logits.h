#pragma once

// Compares the logits of two runs, for `check`.

#include <cstddef>
#include <string_view>
#include <vector>

namespace ggml_openvino::cli {

/// Log-probabilities of the next token, a row for each position.
using Logits = std::vector<std::vector<double>>;

/// Reads what llama-perplexity writes for --kl-divergence-base. Throws if it is no such file.
///
///     file = "_logits_" i32:context i32:vocabulary i32:chunks i32:token* row*
///     row  = f32:scale f32:minimum u16:steps* padding   ; to a multiple of four bytes
Logits parse_logits(std::string_view file);

struct Distance {
    double mean_kl = 0;  ///< NaN if either side is not finite.
    double max_kl = 0;
    std::size_t same_top = 0;  ///< Positions at which both favour the same token.
};

Distance compare(const Logits& reference, const Logits& actual);

}  // namespace ggml_openvino::cli

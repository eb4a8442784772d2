#pragma once

// Compares the logits of two runs, or their vectors, for `check`.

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

/// For rows that are embeddings or scores. Each is taken for the mean of a normal distribution that is as
/// wide as the reference's elements are large. For each element, the KL divergence then comes to half the
/// squared error over the squared length: about 1 minus the cosine, but a wrong length counts too.
Distance compare_vectors(const Logits& reference, const Logits& actual);

/// Whether all rows are the same, as are the logits of a model that predicts no text.
bool is_constant(const Logits& rows);

}  // namespace ggml_openvino::cli

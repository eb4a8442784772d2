// Reads the file format in which llama-perplexity saves its logits.

#include "cli/logits.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "base/error.h"

namespace ggml_openvino::cli {
namespace {

template <typename Number>
Number at(std::string_view bytes, std::size_t offset) {
    Number number;
    std::memcpy(&number, bytes.data() + offset, sizeof(number));
    return number;
}

std::vector<double> parse_row(std::string_view bytes, std::size_t vocabulary) {
    // Rounding turns NaN into ordinary steps, but the minimum keeps it.
    const double scale = at<float>(bytes, 0);
    const double minimum = at<float>(bytes, 4);
    std::vector<double> row(vocabulary);
    double total = 0;
    for (std::size_t token = 0; token < vocabulary; ++token) {
        row[token] = minimum + scale * at<std::uint16_t>(bytes, 8 + 2 * token);
        total += std::exp(row[token]);
    }
    // The steps end a little below the maximum, which adds to the unlikely tokens.
    const double excess = std::log(total);
    for (double& value : row) {
        value -= excess;
    }
    return row;
}

std::ptrdiff_t top(const std::vector<double>& row) {
    return std::ranges::max_element(row) - row.begin();
}

}  // namespace

Logits parse_logits(std::string_view file) {
    constexpr std::size_t head = 20;
    Logits rows;
    if (file.size() >= head && file.starts_with("_logits_")) {
        const std::size_t vocabulary = at<std::uint32_t>(file, 12);
        const std::size_t tokens = std::size_t{at<std::uint32_t>(file, 8)} * at<std::uint32_t>(file, 16);
        const std::size_t row_size = 8 + (vocabulary + 1) / 2 * 4;
        file.remove_prefix(std::min(file.size(), head + 4 * tokens));
        for (; file.size() >= row_size; file.remove_prefix(row_size)) {
            rows.push_back(parse_row(file, vocabulary));
        }
    }
    if (rows.empty() || !file.empty()) {
        throw Error(
            "llama-perplexity wrote no logits in a form that we know; is this a model that predicts text?");
    }
    return rows;
}

Distance compare(const Logits& reference, const Logits& actual) {
    if (reference.size() != actual.size() || reference.front().size() != actual.front().size()) {
        throw Error("the two runs scored different numbers of tokens: {} and {}", reference.size(),
                    actual.size());
    }
    Distance distance;
    for (std::size_t row = 0; row < reference.size(); ++row) {
        double kl = 0;
        for (std::size_t token = 0; token < reference[row].size(); ++token) {
            kl += std::exp(reference[row][token]) * (reference[row][token] - actual[row][token]);
        }
        distance.mean_kl += kl / static_cast<double>(reference.size());
        distance.max_kl = std::max(distance.max_kl, kl);
        distance.same_top += top(reference[row]) == top(actual[row]) ? 1 : 0;
    }
    return distance;
}

}  // namespace ggml_openvino::cli

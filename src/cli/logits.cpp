// Reads the file format in which llama-perplexity saves its logits, and measures distances row by row.

#include "cli/logits.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>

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

template <typename Term>
Distance measure(const Logits& reference, const Logits& actual, const Term& kl_of_row) {
    const auto size = [](const std::vector<double>& row) { return row.size(); };
    if (!std::ranges::equal(reference, actual, {}, size, size)) {
        throw Error("the two runs scored different numbers of tokens: {} and {}", reference.size(),
                    actual.size());
    }
    Distance distance;
    for (std::size_t row = 0; row < reference.size(); ++row) {
        const double kl = kl_of_row(reference[row], actual[row]);
        distance.mean_kl += kl / static_cast<double>(reference.size());
        distance.max_kl = std::max(distance.max_kl, kl);
        distance.same_top += top(reference[row]) == top(actual[row]) ? 1 : 0;
    }
    return distance;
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
    return measure(reference, actual, [](const std::vector<double>& p, const std::vector<double>& q) {
        double kl = 0;
        for (std::size_t token = 0; token < p.size(); ++token) {
            kl += std::exp(p[token]) * (p[token] - q[token]);
        }
        return kl;
    });
}

Distance compare_vectors(const Logits& reference, const Logits& actual) {
    return measure(reference, actual, [](const std::vector<double>& a, const std::vector<double>& b) {
        double squared_error = 0;
        double squared_length = 0;
        for (std::size_t i = 0; i < a.size(); ++i) {
            squared_error += (a[i] - b[i]) * (a[i] - b[i]);
            squared_length += a[i] * a[i];
        }
        return squared_error / squared_length / 2;
    });
}

bool is_constant(const Logits& rows) {
    return std::ranges::adjacent_find(rows, std::not_equal_to()) == rows.end();
}

}  // namespace ggml_openvino::cli

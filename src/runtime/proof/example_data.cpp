// Examples are seeded, so that a verdict never depends on chance.

#include "runtime/proof/example_data.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "kernels/rows/convert.h"

namespace ggml_openvino::runtime {
namespace {

using formats::Format;
using kernels::View;
using Kind = lower::Elements::Kind;
using Random = std::minstd_rand;

constexpr float infinity = std::numeric_limits<float>::infinity();

void fill_row(std::span<float> row, std::int64_t index, const lower::Elements& elements, Random& random) {
    if (elements.kind == Kind::ids) {
        std::vector<float> deck(static_cast<std::size_t>(elements.high));
        std::iota(deck.begin(), deck.end(), 0.0F);
        std::ranges::shuffle(deck, random);
        for (std::size_t i = 0; i < row.size(); ++i) {
            row[i] = deck[i % deck.size()];
        }
        return;
    }
    std::uniform_real_distribution<float> uniform(elements.low, elements.high);
    for (std::size_t i = 0; i < row.size(); ++i) {
        if (elements.kind == Kind::hadamard) {
            const bool negative = std::popcount(i & static_cast<std::size_t>(index)) % 2 != 0;
            row[i] = (negative ? -1.0F : 1.0F) / std::sqrt(static_cast<float>(row.size()));
        } else {
            row[i] = elements.kind == Kind::mask && i > 0 && random() % 3 == 0 ? -infinity : uniform(random);
        }
    }
}

/// For the formats that have no encoder here. Any bytes are a block, and about one in twenty has a scale that
/// gives elements of a usual size.
void draw_block(Format format, std::byte* block, Random& random) {
    const formats::FormatInfo& info = formats::info(format);
    std::vector<float> values(static_cast<std::size_t>(info.block_elements));
    const auto is_small = [](float value) { return std::abs(value) < 4; };
    const auto is_tiny = [](float value) { return std::abs(value) < 0.125F; };
    do {
        std::generate_n(block, info.block_bytes, [&] { return static_cast<std::byte>(random() >> 8); });
        formats::decode({block, format, info.block_bytes}, values.data(), info.block_elements);
    } while (!std::ranges::all_of(values, is_small) || std::ranges::all_of(values, is_tiny));
}

std::vector<float> decoded(const View& view, bool sort_rows) {
    std::vector<float> values(static_cast<std::size_t>(view.ne[0] * view.rows()));
    formats::decode({view.data, view.format, view.nb[0]}, values.data(), std::ssize(values));
    for (auto row = values.begin(); sort_rows && row != values.end(); row += view.ne[0]) {
        std::sort(row, row + view.ne[0]);
    }
    return values;
}

}  // namespace

void fill_example(const View& view, const lower::Elements& elements, std::uint32_t seed, bool skips) {
    Random random(seed);
    const formats::FormatInfo& format = formats::info(view.format);
    const std::int64_t count = view.ne[0] * view.rows();
    if (format.decodable && !format.writable) {
        for (std::int64_t block = 0; block < count / format.block_elements; ++block) {
            draw_block(view.format, view.data + block * format.block_bytes, random);
        }
        return;
    }
    std::vector<float> values(static_cast<std::size_t>(count));
    for (std::int64_t row = 0; row < view.rows(); ++row) {
        fill_row({&values[static_cast<std::size_t>(row * view.ne[0])], static_cast<std::size_t>(view.ne[0])},
                 row, elements, random);
    }
    if (skips && elements.id_kind == formats::IdKind::expert) {
        values.back() = formats::skipped_expert;
    }
    if (view.format == Format::i64) {
        const std::vector<std::int64_t> ids(values.begin(), values.end());
        std::memcpy(view.data, ids.data(), std::span(ids).size_bytes());
    } else {
        formats::encode(values.data(), {view.data, view.format, view.nb[0]}, count);
    }
}

double relative_error(const View& expected, const View& actual, bool rows_unordered) {
    const std::vector<float> wanted = decoded(expected, rows_unordered);
    const std::vector<float> found = decoded(actual, rows_unordered);
    double difference = 0;
    double size = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        if (std::isfinite(wanted[i]) && std::isfinite(found[i])) {
            difference += std::pow(double{wanted[i]} - found[i], 2);
            size += std::pow(double{wanted[i]}, 2);
        } else if (wanted[i] != found[i] && !(std::isnan(wanted[i]) && std::isnan(found[i]))) {
            return infinity;
        }
    }
    return difference == 0 ? 0 : difference / size;
}

}  // namespace ggml_openvino::runtime

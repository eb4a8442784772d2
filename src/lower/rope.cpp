// Reads ROPE's parameters, and works out each channel's frequency under YaRN and the multi-section modes.

#include "lower/rope.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace ggml_openvino::lower {
namespace {

enum class RopeMode : std::int32_t {
    adjacent = 0,
    neox = 2,
    sections = 8,
    vision = 24,
    interleaved_sections = 40
};

/// ROPE's parameters, in ggml's order.
struct RopeParams {
    std::int32_t unused_past;
    std::int32_t dims;
    RopeMode mode;
    std::int32_t exact_bounds;  ///< 1 if the ends of YaRN's ramp are not rounded to whole pairs.
    std::int32_t original_context;
    float base;
    float frequency_scale;
    float extrapolation;
    float attention_factor;
    float beta_fast;
    float beta_slow;
    std::array<std::int32_t, 4> sections;
    std::int32_t first_channel;

    [[nodiscard]] bool has_sections() const { return mode != RopeMode::adjacent && mode != RopeMode::neox; }
    [[nodiscard]] std::int32_t period() const { return std::reduce(sections.begin(), sections.end()); }
};

struct Place {
    std::int32_t section;
    std::int32_t power;  ///< Of the ratio between one frequency and the next.
};

Place place_of(std::int32_t pair, const RopeParams& p) {
    if (!p.has_sections()) {
        return {0, pair};
    }
    std::int32_t rest = pair % p.period();
    if (p.mode == RopeMode::interleaved_sections) {
        const std::int32_t turn = rest % 3;
        return {rest < 3 * p.sections[static_cast<std::size_t>(turn)] ? turn : 3, pair};
    }
    std::size_t section = 0;
    while (rest >= p.sections[section]) {
        rest -= p.sections[section++];
    }
    return {static_cast<std::int32_t>(section), p.mode == RopeMode::vision ? rest : pair};
}

/// YaRN leaves the pairs that turn often within the original context as they were, and slows the others.
float frequency_scale_of(std::int32_t pair, const RopeParams& p) {
    if (p.extrapolation == 0) {
        return p.frequency_scale;
    }
    const auto pair_that_turns = [&](float times) {
        const float turn = 2 * std::numbers::pi_v<float>;
        return static_cast<float>(p.dims) *
               std::log(static_cast<float>(p.original_context) / (times * turn)) / (2 * std::log(p.base));
    };
    const float start = pair_that_turns(p.beta_fast);
    const float end = pair_that_turns(p.beta_slow);
    const float low = std::max(0.0F, p.exact_bounds != 0 ? start : std::floor(start));
    const float high = std::min(static_cast<float>(p.dims - 1), p.exact_bounds != 0 ? end : std::ceil(end));
    const float ramp =
        std::clamp((static_cast<float>(pair) - low) / std::max(0.001F, high - low), 0.0F, 1.0F);
    return std::lerp(p.frequency_scale, 1.0F, (1 - ramp) * p.extrapolation);
}

float gain_of(const RopeParams& p) {
    return p.attention_factor * (p.extrapolation == 0 ? 1 : 1 - 0.1F * std::log(p.frequency_scale));
}

}  // namespace

bool Rope::understands(const graph::Operation& rope) {
    const auto p = std::bit_cast<RopeParams>(rope.params);
    constexpr std::array modes{RopeMode::adjacent, RopeMode::neox, RopeMode::sections, RopeMode::vision,
                               RopeMode::interleaved_sections};
    return p.unused_past == 0 && (p.exact_bounds == 0 || p.exact_bounds == 1) &&
           std::ranges::count(modes, p.mode) == 1 && p.dims >= 0 && p.dims % 2 == 0 && p.first_channel >= 0 &&
           (!p.has_sections() || (p.period() > 0 && std::ranges::min(p.sections) >= 0));
}

Rope::Reach Rope::reach(const graph::Operation& rope) {
    const auto p = std::bit_cast<RopeParams>(rope.params);
    return {{p.first_channel, p.mode == RopeMode::vision ? p.dims : p.dims / 2, p.mode == RopeMode::adjacent},
            p.has_sections() ? 4 : 1};
}

Rope::Rope(const graph::Operation& rope, std::int64_t head_size)
    : section(static_cast<std::size_t>(head_size)),
      pair(section.size()),
      partner(section.size()),
      frequency(section.size()),
      cos_gain(section.size(), 1),
      sin_gain(section.size()) {
    const auto p = std::bit_cast<RopeParams>(rope.params);
    pairs = reach(rope).pairs;
    if (pairs.first_channel + 2 * pairs.count > head_size) {
        throw Error("ROPE turns {} channels from channel {} of a head of {}", 2 * pairs.count,
                    pairs.first_channel, head_size);
    }
    sections = reach(rope).sections;
    std::iota(partner.begin(), partner.end(), 0);
    const float ratio = std::pow(p.base, -2.0F / static_cast<float>(p.dims));
    for (std::int32_t i = 0; i < pairs.count; ++i) {
        const Place place = place_of(i, p);
        const auto first = static_cast<std::size_t>(pairs.first_channel + (pairs.adjacent ? 2 * i : i));
        const auto second = first + static_cast<std::size_t>(pairs.adjacent ? 1 : pairs.count);
        std::swap(partner[first], partner[second]);
        for (const std::size_t channel : {first, second}) {
            section[channel] = place.section;
            pair[channel] = i;
            frequency[channel] = static_cast<float>(std::pow(ratio, place.power)) * frequency_scale_of(i, p);
            cos_gain[channel] = gain_of(p);
            sin_gain[channel] = (channel == first) != (rope.name == "ROPE_BACK") ? -gain_of(p) : gain_of(p);
        }
    }
}

std::vector<std::int32_t> Rope::halves() const {
    std::vector<std::int32_t> first;
    std::vector<std::int32_t> second;
    std::vector<std::int32_t> still;
    for (std::int32_t channel = 0; std::cmp_less(channel, partner.size()); ++channel) {
        const std::int32_t other = partner[static_cast<std::size_t>(channel)];
        if (other == channel) {
            still.push_back(channel);
        } else if (other > channel) {
            first.push_back(channel);
            second.push_back(other);
        }
    }
    const auto half = (std::ssize(still) + 1) / 2;
    first.insert(first.end(), still.begin(), still.begin() + half);
    second.insert(second.end(), still.end() - half, still.end());
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

}  // namespace ggml_openvino::lower

// Parses and prints sizes with their units.

#include "base/size.h"

#include <charconv>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace ggml_openvino {
namespace {

constexpr std::string_view prefixes = "KMGT";

std::optional<double> bytes_in(std::string_view unit) {
    if (unit.empty() || unit == "B") {
        return 1;
    }
    const std::size_t prefix = prefixes.find(unit.front());
    const std::string_view rest = unit.substr(1);
    if (prefix == std::string_view::npos || !(rest.empty() || rest == "I" || rest == "IB" || rest == "B")) {
        return std::nullopt;
    }
    return std::pow(rest == "B" ? 1000 : 1024, prefix + 1);
}

}  // namespace

std::uint64_t parse_size(std::string_view text) {
    const std::string upper = upper_case(trimmed(text));
    const char* const end = upper.data() + upper.size();
    double count = 0;
    const auto [rest, error] = std::from_chars(upper.data(), end, count, std::chars_format::fixed);
    const std::optional<double> unit = bytes_in(trimmed({rest, end}));
    if (error != std::errc() || !unit || !std::isfinite(count) || count < 0) {
        throw Error("'{}' is not a size; use one such as 20G, 1.5 GiB or 500M", text);
    }
    const double bytes = std::round(count * *unit);
    if (bytes >= 0x1p64) {
        throw Error("'{}' is too large; use a size below 16777216T", text);
    }
    return static_cast<std::uint64_t>(bytes);
}

std::string format_size(std::uint64_t bytes) {
    std::string text = fmt::format("{} B", bytes);
    auto count = static_cast<double>(bytes);
    for (const char prefix : prefixes) {
        count /= 1024;
        if (count >= 1) {
            text = fmt::format("{:.1f} {}iB", count, prefix);
        }
    }
    return text;
}

}  // namespace ggml_openvino

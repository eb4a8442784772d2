#include "host/version.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"

namespace ggml_openvino::host {
namespace {

using Version = std::array<int, 3>;

/// The API number alone does not tell: the vtables changed under it shortly before this version.
constexpr Version oldest{0, 10, 0};
constexpr Version newest_tested{0, 25, 3};

constexpr int oldest_api = 2;
constexpr int newest_tested_api = 2;
constexpr int newest_api = 3;

/// Ignores a suffix such as "-dev".
std::optional<Version> parse(std::string_view text) {
    Version version{};
    for (int& part : version) {
        const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), part);
        if (error != std::errc()) {
            return std::nullopt;
        }
        text.remove_prefix(std::min(text.size(), static_cast<std::size_t>(rest - text.data()) + 1));
    }
    return version;
}

}  // namespace

void check_version(std::string_view version, int api) {
    const std::optional<Version> parsed = parse(version);
    if (api < oldest_api || (parsed && *parsed < oldest)) {
        throw Error("this program's ggml {} is too old; {}", version, known_hosts());
    }
    if (api > newest_api || !parsed || parsed->front() > newest_tested.front()) {
        throw Error(
            "this program's ggml {}, with backend API {}, is newer than we know; update "
            "ggml-openvino, or {}",
            version, api, known_hosts());
    }
}

std::optional<std::string> caveat(std::string_view version, int api) {
    if (api <= newest_tested_api && parse(version) <= newest_tested) {
        return std::nullopt;
    }
    return fmt::format(
        "this program's ggml {}, with backend API {}, is newer than any that we have tested; "
        "'ggml-openvino check MODEL' compares the answers",
        version, api);
}

std::string known_hosts() {
    return fmt::format("use a llama.cpp with ggml {} to {}, such as build 9222", fmt::join(oldest, "."),
                       fmt::join(newest_tested, "."));
}

}  // namespace ggml_openvino::host

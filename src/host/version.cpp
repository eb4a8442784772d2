// The oldest ggml that can work, and the builds that the tests run on.

#include "host/version.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "base/error.h"

namespace ggml_openvino::host {
namespace {

using Version = std::array<int, 3>;

/// Shortly before this version the vtables changed, and graphs gained their uid.
constexpr Version oldest{0, 10, 0};

struct Release {
    std::string_view version;
    std::string_view commit;
};

/// Oldest first: those of llama.cpp 9222 and llama-cpp-python 0.3.38.
constexpr std::array tested{Release{"0.12.0", "3c585b3"}, Release{"1.0.0", "f5e6915"}};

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

void check_version(const char* version) {
    const std::optional<Version> parsed = version != nullptr ? parse(version) : std::nullopt;
    if (!parsed) {
        throw Error("this program's ggml gives no version number, so it is a fork with an ABI of its own; {}",
                    known_hosts());
    }
    if (*parsed < oldest) {
        throw Error("this program's ggml {} is too old; {}", version, known_hosts());
    }
}

bool is_tested(std::string_view version, std::string_view commit) {
    // A source package leaves out files, and so calls its commit "-dirty".
    return std::ranges::any_of(tested, [&](const Release& release) {
        return version == release.version && commit.starts_with(release.commit);
    });
}

bool promises_skipped_experts(std::string_view version) {
    return parse(version) >= Version{1, 0, 0};
}

std::string known_hosts() {
    return fmt::format("use a llama.cpp with ggml {} to {}, such as build 9222 or llama-cpp-python 0.3.38",
                       fmt::join(oldest, "."), tested.back().version);
}

}  // namespace ggml_openvino::host

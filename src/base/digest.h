#pragma once

// The hash that keys and checksums are made of. It guards against accidents, not against an attacker.

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace ggml_openvino {

/// A 128-bit XXH3 hash.
struct Digest {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    static Digest of(std::span<const std::byte> bytes);

    /// 32 lower-case digits.
    [[nodiscard]] std::string hex() const;

    friend auto operator<=>(const Digest&, const Digest&) = default;
};

}  // namespace ggml_openvino

#pragma once

// A cache key is a list of named parts. The same list is hashed to find an entry, and compared to explain a
// miss.

#include <string>
#include <vector>

#include "base/digest.h"

namespace ggml_openvino::store {

struct Part {
    std::string name;   ///< Reads well in "the <name> differs".
    std::string value;  ///< Short and printable, since users see it.

    friend bool operator==(const Part&, const Part&) = default;
};

/// Everything that an entry depends on. Parts go from the most general to the most specific.
struct Key {
    std::vector<Part> parts;

    /// Covers the entry format too.
    [[nodiscard]] Digest digest() const;

    friend bool operator==(const Key&, const Key&) = default;
};

/// How `wanted` differs from the nearest of `stored`, in words. Of equally near keys, the one that shares the
/// more specific parts is taken, and then the first. `stored` is not empty.
std::string difference(const Key& wanted, const std::vector<Key>& stored);

}  // namespace ggml_openvino::store

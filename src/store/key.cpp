// Hashes a key's parts, and words the difference between two keys.

#include "store/key.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "store/entry.h"

namespace ggml_openvino::store {
namespace {

const Part* part_named(const Key& key, const std::string& name) {
    const auto found = std::ranges::find(key.parts, name, &Part::name);
    return found == key.parts.end() ? nullptr : &*found;
}

/// Orders keys by how many of the wanted parts they lack, and then by how specific those are.
auto distance(const Key& wanted, const Key& stored) {
    std::vector<bool> lacking;
    for (const Part& part : wanted.parts) {
        lacking.insert(lacking.begin(), std::ranges::count(stored.parts, part) == 0);
    }
    return std::pair(std::count(lacking.begin(), lacking.end(), true), lacking);
}

}  // namespace

Digest Key::digest() const {
    // With the lengths in, no two lists of parts give the same text.
    std::string text = fmt::format("entry format {}", entry_format);
    for (const auto& [name, value] : parts) {
        text += fmt::format(" {}:{} {}:{}", name.size(), name, value.size(), value);
    }
    return Digest::of(std::as_bytes(std::span(text)));
}

std::string difference(const Key& wanted, const std::vector<Key>& stored) {
    const Key& nearest =
        *std::ranges::min_element(stored, {}, [&](const Key& key) { return distance(wanted, key); });
    std::vector<std::string> clauses;
    const auto compare = [&](const std::string& name, const Part* here, const Part* there) {
        if (here == nullptr || there == nullptr || *here != *there) {
            const auto shown = [](const Part* part) {
                return part == nullptr || part->value.empty() ? "none" : part->value;
            };
            clauses.push_back(fmt::format("the {} {}: {} here, {} stored", name,
                                          name.ends_with('s') ? "differ" : "differs", shown(here),
                                          shown(there)));
        }
    };
    for (const Part& part : wanted.parts) {
        compare(part.name, &part, part_named(nearest, part.name));
    }
    for (const Part& part : nearest.parts) {
        if (part_named(wanted, part.name) == nullptr) {
            compare(part.name, nullptr, &part);
        }
    }
    return clauses.empty() ? "no entry has this key" : fmt::format("{}", fmt::join(clauses, "; "));
}

}  // namespace ggml_openvino::store

#include "runtime/manifest.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

#include "base/error.h"

namespace ggml_openvino::runtime {
namespace {

void put_count(std::vector<std::byte>& bytes, std::uint64_t count) {
    std::ranges::copy(std::as_bytes(std::span(&count, 1)), std::back_inserter(bytes));
}

template <typename Record>
void put_list(std::vector<std::byte>& bytes, const std::vector<Record>& records) {
    static_assert(std::has_unique_object_representations_v<Record>);
    put_count(bytes, records.size());
    std::ranges::copy(std::as_bytes(std::span(records)), std::back_inserter(bytes));
}

template <typename Record>
std::vector<Record> take(std::span<const std::byte>& bytes, std::uint64_t count) {
    if (count > bytes.size() / sizeof(Record)) {
        throw Error("its manifest ends early");
    }
    std::vector<Record> records(count);
    const auto into = std::as_writable_bytes(std::span(records));
    std::ranges::copy(bytes.first(into.size()), into.begin());
    bytes = bytes.subspan(into.size());
    return records;
}

std::uint64_t take_count(std::span<const std::byte>& bytes) {
    return take<std::uint64_t>(bytes, 1).front();
}

template <typename Record>
std::vector<Record> take_list(std::span<const std::byte>& bytes) {
    const std::uint64_t count = take_count(bytes);
    return take<Record>(bytes, count);
}

}  // namespace

std::vector<std::byte> Manifest::encode() const {
    std::vector<std::byte> bytes;
    put_list(bytes, guards);
    put_list(bytes, interface.given);
    put_list(bytes, interface.returned);
    put_list(bytes, interface.feeds);
    put_list(bytes, interface.writes);
    put_list(bytes, interface.id_checks);
    put_count(bytes, samples.size());
    for (const graph::Geometry& sample : samples) {
        put_list(bytes, sample.layouts);
    }
    return bytes;
}

Manifest Manifest::decode(std::span<const std::byte> bytes, std::size_t tensors) {
    Manifest manifest;
    manifest.guards = take_list<graph::Guard>(bytes);
    lower::Interface& interface = manifest.interface;
    interface.given = take_list<lower::Form>(bytes);
    interface.returned = take_list<lower::Form>(bytes);
    interface.feeds = take_list<lower::Feed>(bytes);
    interface.writes = take_list<graph::Window>(bytes);
    interface.id_checks = take_list<lower::IdCheck>(bytes);
    for (std::uint64_t left = take_count(bytes); left > 0; --left) {
        manifest.samples.push_back({take_list<graph::Layout>(bytes)});
    }

    const auto exists = [&](graph::Number number) {
        return number.tensor >= 0 && std::cmp_less(number.tensor, tensors) && number.field >= 0 &&
               number.field < graph::Layout::numbers;
    };
    const auto is_order = [](const graph::Order& order) {
        return std::ranges::is_permutation(order, graph::natural);
    };
    const auto guard_fits = [&](const graph::Guard& guard) {
        return exists(guard.a) && exists(guard.b) && is_order(guard.order);
    };
    const auto window_fits = [&](const graph::Window& window) {
        return std::cmp_less(std::max({window.tensor, window.placed_as, window.ids}), tensors) &&
               is_order(window.order);
    };
    const auto feed_fits = [&](const lower::Feed& feed) {
        return window_fits(feed.route.from) && window_fits(feed.route.to);
    };
    const auto check_fits = [&](const lower::IdCheck& check) {
        return exists({check.ids, 0}) && exists({check.result, 0}) && exists(check.count) &&
               std::cmp_less(check.output, interface.id_checks.size());
    };
    const auto sample_fits = [&](const graph::Geometry& sample) { return sample.layouts.size() == tensors; };
    if (!bytes.empty() || !std::ranges::all_of(manifest.guards, guard_fits) ||
        !std::ranges::all_of(interface.feeds, feed_fits) ||
        !std::ranges::all_of(interface.writes, window_fits) ||
        !std::ranges::all_of(interface.id_checks, check_fits) ||
        !std::ranges::all_of(manifest.samples, sample_fits)) {
        throw Error("its manifest is not for a graph of {} tensors", tensors);
    }
    return manifest;
}

}  // namespace ggml_openvino::runtime

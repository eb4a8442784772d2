// A region is one root in one of our buffers. A write makes every region that it overlaps forget its digest
// and its matrices, and tells its mirrors.

#include "targets/device/write_tracker.h"

#include <algorithm>

#include "runtime/counters.h"
#include "targets/device/mirror.h"

namespace ggml_openvino::device {
namespace {

const std::byte* end_of(ByteRange region) {
    return region.data() + region.size();
}

}  // namespace

void WriteTracker::open(ByteRange buffer) {
    const std::scoped_lock lock(mutex_);
    buffers_.emplace(buffer.data(), buffer.size());
}

void WriteTracker::close(ByteRange buffer) {
    const std::scoped_lock lock(mutex_);
    forget_regions(buffer);
    regions_.erase(regions_.lower_bound({buffer.data(), 0}), regions_.lower_bound({end_of(buffer), 0}));
    const auto [first, last] = buffers_.equal_range(buffer.data());
    const auto found =
        std::find_if(first, last, [&](const auto& each) { return each.second == buffer.size(); });
    if (found != last) {
        buffers_.erase(found);
    }
}

void WriteTracker::forget(ByteRange bytes) {
    const std::scoped_lock lock(mutex_);
    forget_regions(bytes);
}

void WriteTracker::changed(ByteRange bytes) {
    changed(bytes, {&bytes, 1});
}

void WriteTracker::changed(ByteRange root, std::span<const ByteRange> pieces) {
    const std::scoped_lock lock(mutex_);
    for_regions(root, [&](Region& each) {
        epoch_ += std::exchange(each.hashed, false) ? 1 : 0;
        each.matrices.clear();
        for (const auto& mirror : each.mirrors) {
            for (const ByteRange piece : pieces) {
                mirror->changed(piece);
            }
        }
    });
}

Digest WriteTracker::digest(ByteRange root) {
    const std::scoped_lock lock(mutex_);
    Region unknown;
    Region* const known = region_of(root);
    Region& entry = known != nullptr ? *known : unknown;
    if (!entry.hashed) {
        entry.digest = Digest::of(root);
        entry.hashed = true;
        runtime::counters().bytes_hashed += std::ssize(root);
    }
    epoch_ += known == nullptr ? 1 : 0;
    return entry.digest;
}

std::uint64_t WriteTracker::epoch() const {
    const std::scoped_lock lock(mutex_);
    return epoch_;
}

void WriteTracker::with_mirrors(ByteRange root, const std::function<void(Mirrors&)>& use) {
    const std::scoped_lock lock(mutex_);
    if (Region* known = region_of(root)) {
        use(known->mirrors);
    }
}

void WriteTracker::with_matrices(ByteRange root, const std::function<void(Matrices&)>& use) {
    const std::scoped_lock lock(mutex_);
    Matrices unknown;
    Region* const known = region_of(root);
    use(known != nullptr ? known->matrices : unknown);
}

WriteTracker::Region* WriteTracker::region_of(ByteRange root) {
    const auto holds = [&](const auto& buffer) {
        return buffer.first <= root.data() && end_of(root) <= buffer.first + buffer.second;
    };
    if (std::ranges::none_of(buffers_, holds)) {
        return nullptr;
    }
    largest_ = std::max(largest_, root.size());
    return &regions_[{root.data(), root.size()}];
}

void WriteTracker::forget_regions(ByteRange bytes) {
    for_regions(bytes, [&](Region& each) {
        epoch_ += std::exchange(each.hashed, false) ? 1 : 0;
        each.mirrors.clear();
        each.matrices.clear();
    });
}

void WriteTracker::for_regions(ByteRange bytes, const std::function<void(Region&)>& visit) {
    for (auto each = regions_.lower_bound({end_of(bytes), 0}); each != regions_.begin();) {
        const auto [start, size] = (--each)->first;
        if (start + largest_ <= bytes.data()) {
            break;
        }
        if (start + size > bytes.data()) {
            visit(each->second);
        }
    }
}

}  // namespace ggml_openvino::device

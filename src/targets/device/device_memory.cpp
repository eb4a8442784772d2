// A root has one home at a time, so there is nothing to keep in step.

#include "targets/device/device_memory.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/error.h"
#include "os/memory.h"
#include "runtime/counters.h"
#include "runtime/views.h"

namespace ggml_openvino::device {
namespace {

std::atomic<std::uint64_t> last_serial;

const std::byte* end_of(ByteRange bytes) {
    return bytes.data() + bytes.size();
}

}  // namespace

DeviceBytes::DeviceBytes(const runtime::Device& device, ByteRange bytes)
    : device_(&device), all_(device.allocate(ov::element::u8, {bytes.size()})), serial_(++last_serial) {
    write(0, bytes);
}

ov::Tensor DeviceBytes::part(std::size_t offset, const ov::element::Type& type,
                             const ov::Shape& shape) const {
    if (offset + ov::shape_size(shape) * type.size() > size()) {
        throw Error("a view of {} {} at byte {} reaches outside its {} bytes", type.get_type_name(),
                    shape.to_string(), offset, size());
    }
    return device_->part_of(all_, offset, type, shape);
}

void DeviceBytes::read(std::size_t offset, std::span<std::byte> into) const {
    part(offset, ov::element::u8, {into.size()})
        .copy_to(runtime::wrap(ov::element::u8, {into.size()}, into.data()));
}

void DeviceBytes::write(std::size_t offset, ByteRange bytes) const {
    runtime::wrap(ov::element::u8, {bytes.size()}, bytes.data())
        .copy_to(part(offset, ov::element::u8, {bytes.size()}));
    runtime::counters().bytes_staged += std::ssize(bytes);
}

void DeviceMemory::open(ByteRange buffer) {
    const std::scoped_lock lock(mutex_);
    buffers_[buffer.data()] = buffer.size();
}

void DeviceMemory::close(ByteRange buffer) {
    const std::scoped_lock lock(mutex_);
    buffers_.erase(buffer.data());
    std::erase_if(
        roots_, [&](const auto& root) { return root.first >= buffer.data() && root.first < end_of(buffer); });
}

std::optional<DeviceBytes> DeviceMemory::hold(std::span<std::byte> root) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = roots_.find(root.data());
        found != roots_.end() && found->second.size() == root.size()) {
        return found->second;
    }
    const auto has_root = [&](const auto& buffer) {
        return buffer.first <= root.data() && end_of(root) <= buffer.first + buffer.second;
    };
    if (std::ranges::none_of(buffers_, has_root)) {
        return std::nullopt;
    }
    move_to_host(root);
    const DeviceBytes& moved = roots_.emplace(root.data(), DeviceBytes(device_, root)).first->second;
    os::seal_pages(root);
    tracker_.forget(root);
    return moved;
}

DeviceMemory::Roots::iterator DeviceMemory::first_overlap(ByteRange bytes) {
    auto found = roots_.upper_bound(const_cast<std::byte*>(bytes.data()));
    if (found != roots_.begin() && std::prev(found)->first + std::prev(found)->second.size() > bytes.data()) {
        --found;
    }
    return !bytes.empty() && found != roots_.end() && found->first < end_of(bytes) ? found : roots_.end();
}

void DeviceMemory::move_to_host(ByteRange bytes) {
    for (auto root = first_overlap(bytes); root != roots_.end(); root = first_overlap(bytes)) {
        const std::span home(root->first, root->second.size());
        os::unseal_pages(home);
        root->second.read(0, home);
        roots_.erase(root);
    }
}

void DeviceMemory::bring_to_host(ByteRange bytes) {
    const std::scoped_lock lock(mutex_);
    move_to_host(bytes);
}

void DeviceMemory::for_pieces(std::span<std::byte> part, const Visit& visit) {
    const std::scoped_lock lock(mutex_);
    while (!part.empty()) {
        const auto root = first_overlap(part);
        std::size_t size =
            root == roots_.end()
                ? part.size()
                : static_cast<std::size_t>(std::max<std::ptrdiff_t>(root->first - part.data(), 0));
        if (size > 0) {
            visit(part.first(size), nullptr, 0);
        } else {
            const auto offset = static_cast<std::size_t>(part.data() - root->first);
            size = std::min(part.size(), root->second.size() - offset);
            visit(part.first(size), &root->second, offset);
        }
        part = part.subspan(size);
    }
}

void DeviceMemory::read(ByteRange part, void* into) {
    for_pieces({const_cast<std::byte*>(part.data()), part.size()},
               [&](std::span<std::byte> piece, const DeviceBytes* home, std::size_t offset) {
                   const std::span to(static_cast<std::byte*>(into) + (piece.data() - part.data()),
                                      piece.size());
                   if (home != nullptr) {
                       home->read(offset, to);
                   } else {
                       std::ranges::copy(piece, to.begin());
                   }
               });
}

void DeviceMemory::write(std::span<std::byte> part, const void* from) {
    for_pieces(part, [&](std::span<std::byte> piece, const DeviceBytes* home, std::size_t offset) {
        const ByteRange bytes(static_cast<const std::byte*>(from) + (piece.data() - part.data()),
                              piece.size());
        if (home != nullptr) {
            home->write(offset, bytes);
        } else {
            std::ranges::copy(bytes, piece.begin());
        }
    });
}

void DeviceMemory::fill(std::span<std::byte> part, std::uint8_t value) {
    for_pieces(part, [&](std::span<std::byte> piece, const DeviceBytes* home, std::size_t offset) {
        if (home != nullptr) {
            // OpenVINO has no call that fills a tensor.
            home->write(offset, std::vector(piece.size(), std::byte{value}));
        } else if (value == 0) {
            os::clear_pages(piece);
        } else {
            std::ranges::fill(piece, std::byte{value});
        }
    });
}

}  // namespace ggml_openvino::device

// A buffer is booked when it is made, though it takes its place on the device only when a program first runs.
// One over a mapped file is booked tensor by tensor.

#include "targets/device/buffers.h"

#include <algorithm>

#include "base/error.h"
#include "base/size.h"
#include "os/memory.h"

namespace ggml_openvino::device {

/// Host memory whose writes the tracker hears of.
class Buffers::Tracked : public runtime::HostBuffer {
public:
    Tracked(Buffers& owner, std::span<std::byte> memory)
        : HostBuffer(memory), owner_(owner), total_(owner.device_.memory().total) {
        owner_.tracker_.open(memory);
    }

    ~Tracked() override {
        owner_.booked_ -= booked_;
        owner_.tracker_.close(HostBuffer::addresses());
        owner_.freed_(HostBuffer::addresses());
    }

    void write(std::span<std::byte> part, const void* from) override {
        HostBuffer::write(part, from);
        owner_.tracker_.changed(part);
    }

    void fill(std::span<std::byte> part, std::uint8_t value) override {
        HostBuffer::fill(part, value);
        owner_.tracker_.changed(part);
    }

    void book(std::size_t size) override {
        const std::size_t before = owner_.booked_.fetch_add(size);
        booked_ += size;
        // Only the tensor that goes over the limit says so.
        if (before + size > total_ && !std::exchange(is_over_, true)) {
            throw Error(
                "{} has {} of memory, too little for {} on top of the {} in use; lower -ngl or -c, or use a "
                "smaller model",
                owner_.device_.name(), format_size(total_), format_size(size), format_size(before));
        }
    }

protected:
    Buffers& owner_;

private:
    std::size_t total_;
    std::size_t booked_ = 0;
    bool is_over_ = false;
};

/// Memory of our own, whose roots can move to the device. It starts as zeros, since a masked cell must be
/// finite.
class Buffers::Owned : public Tracked {
public:
    Owned(Buffers& owner, std::shared_ptr<void> pages, std::size_t size)
        : Tracked(owner, {static_cast<std::byte*>(pages.get()), size}), pages_(std::move(pages)) {
        owner_.memory_.open(HostBuffer::addresses());
    }

    ~Owned() override { owner_.memory_.close(HostBuffer::addresses()); }

    void read(ByteRange part, void* into) const override { owner_.memory_.read(part, into); }

    void write(std::span<std::byte> part, const void* from) override {
        owner_.memory_.write(part, from);
        owner_.tracker_.changed(part);
    }

    void fill(std::span<std::byte> part, std::uint8_t value) override {
        owner_.memory_.fill(part, value);
        owner_.tracker_.changed(part);
    }

private:
    std::shared_ptr<void> pages_;
};

runtime::Device::Memory Buffers::room() const {
    runtime::Device::Memory found = device_.memory();
    if (!device_.is_cpu()) {
        found.free = std::min(found.free, found.total - std::min(found.total, booked_.load()));
    }
    return found;
}

std::unique_ptr<runtime::Buffer> Buffers::allocate(std::size_t size) {
    std::shared_ptr<void> pages = os::allocate_pages(size);
    if (!pages) {
        throw Error("out of memory for {}; try a smaller -c, -ub or model", format_size(size));
    }
    auto buffer = std::make_unique<Owned>(*this, std::move(pages), size);
    buffer->book(size);
    return buffer;
}

std::unique_ptr<runtime::Buffer> Buffers::borrow(std::span<std::byte> memory, std::size_t largest_tensor) {
    if (const std::size_t largest = device_.memory().largest; largest_tensor > largest) {
        throw Error("{} takes at most {} in one piece, and a tensor has {}; keep it on the CPU with -ot",
                    device_.name(), format_size(largest), format_size(largest_tensor));
    }
    return std::make_unique<Tracked>(*this, memory);
}

}  // namespace ggml_openvino::device

// Each thread has a stack of buffers, which grow to the largest size that was ever asked of them.

#include "kernels/parallel/scratch.h"

#include <vector>

#include "kernels/parallel/tasks.h"

namespace ggml_openvino::kernels {
namespace {

/// A stack: the first `borrowed` buffers are in use.
struct Pool {
    std::vector<AlignedBuffer> buffers;
    std::size_t borrowed = 0;
};

thread_local Pool pool;

std::byte* borrow(std::int64_t bytes) {
    if (pool.borrowed == pool.buffers.size()) {
        pool.buffers.emplace_back();
    }
    std::byte* const memory = pool.buffers[pool.borrowed].reserve(bytes);
    ++pool.borrowed;
    return memory;
}

}  // namespace

std::byte* AlignedBuffer::reserve(std::int64_t bytes) {
    if (size_ < bytes) {
        *this = {};
        lines_ = std::make_unique_for_overwrite<Line[]>(ceil_div(bytes, sizeof(Line)));
        size_ = round_up(bytes, sizeof(Line));
    }
    return reinterpret_cast<std::byte*>(lines_.get());
}

Scratch::Scratch(std::int64_t bytes) : bytes_(borrow(bytes)) {}

Scratch::~Scratch() {
    --pool.borrowed;
}

}  // namespace ggml_openvino::kernels

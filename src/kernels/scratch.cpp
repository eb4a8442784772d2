#include "kernels/scratch.h"

#include <memory>
#include <vector>

#include "kernels/tasks.h"

namespace ggml_openvino::kernels {
namespace {

struct alignas(64) Line {
    std::byte bytes[64];
};

struct Buffer {
    std::unique_ptr<Line[]> lines;
    std::int64_t count = 0;
};

/// A stack: the first `borrowed` buffers are in use.
struct Pool {
    std::vector<Buffer> buffers;
    std::size_t borrowed = 0;
};

thread_local Pool pool;

std::byte* borrow(std::int64_t bytes) {
    if (pool.borrowed == pool.buffers.size()) {
        pool.buffers.emplace_back();
    }
    Buffer& buffer = pool.buffers[pool.borrowed];
    const std::int64_t count = ceil_div(bytes, sizeof(Line));
    if (buffer.count < count) {
        buffer = {};
        buffer = {std::make_unique_for_overwrite<Line[]>(count), count};
    }
    ++pool.borrowed;
    return reinterpret_cast<std::byte*>(buffer.lines.get());
}

}  // namespace

Scratch::Scratch(std::int64_t bytes) : bytes_(borrow(bytes)) {}

Scratch::~Scratch() {
    --pool.borrowed;
}

}  // namespace ggml_openvino::kernels

#pragma once

// Between two matmuls of a token, one thread does the norms and the bookkeeping, and the memory would stand
// idle. So the other threads fetch their shares of the next matmul's weights meanwhile.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "targets/cpu/argument_block.h"

namespace ggml_openvino::cpu {

class Interpreter;

class Prefetcher {
public:
    Prefetcher(std::span<const Interpreter> chain, const ArgumentBlock& arguments, int threads);

    /// For the leader: the weights of this fused kernel of the chain have been read.
    void passed(const Interpreter& kernel);

    /// For a helper. Fetches a few cache lines, or returns false if it has all that it should.
    bool fetch_some(int member);

private:
    struct alignas(64) Progress {
        std::size_t kernel = -1;
        std::size_t matrix = 0;  ///< Among those that the kernel streams.
        std::span<const std::byte> rest{};
        std::size_t fetched = 0;
    };

    [[nodiscard]] std::span<const std::byte> bytes_of(std::size_t kernel, std::size_t matrix) const;

    /// Where the member will start to read.
    [[nodiscard]] Progress start_of(std::size_t kernel, int member) const;

    void expect(std::size_t kernel);

    std::span<const Interpreter> chain_;
    const ArgumentBlock& arguments_;
    std::vector<Progress> members_;
    alignas(64) std::atomic<std::size_t> next_ = 0;  ///< The next kernel that streams weights.
};

}  // namespace ggml_openvino::cpu

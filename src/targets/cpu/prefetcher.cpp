// A matmul's threads start at equal distances through the rows of all its weights: see `run_tasks`.

#include "targets/cpu/prefetcher.h"

#include <algorithm>
#include <exception>
#include <numeric>

#include "targets/cpu/interpreter.h"

namespace ggml_openvino::cpu {
namespace {

/// What a core's second-level cache holds beside the rest.
constexpr std::size_t most_bytes = std::size_t{512} << 10;

/// So few that the helper is soon free for work.
constexpr std::size_t step_bytes = 1024;
constexpr std::size_t cache_line = 64;

}  // namespace

Prefetcher::Prefetcher(std::span<const Interpreter> chain, const ArgumentBlock& arguments, int threads)
    : chain_(chain), arguments_(arguments), members_(static_cast<std::size_t>(threads)) {
    expect(0);
}

void Prefetcher::passed(const Interpreter& kernel) {
    expect(static_cast<std::size_t>(&kernel - chain_.data()) + 1);
}

void Prefetcher::expect(std::size_t kernel) {
    while (kernel < chain_.size() && chain_[kernel].fused_kernel().streamed.empty()) {
        ++kernel;
    }
    next_.store(kernel, std::memory_order_relaxed);
}

bool Prefetcher::fetch_some(int member) try {
    const std::size_t next = next_.load(std::memory_order_relaxed);
    if (next == chain_.size()) {
        return false;
    }
    Progress& own = members_[static_cast<std::size_t>(member)];
    if (own.kernel != next) {
        own = start_of(next, member);
    }
    if (own.rest.empty() && own.matrix + 1 < chain_[next].fused_kernel().streamed.size()) {
        own.rest = bytes_of(next, ++own.matrix);
    }
    const std::size_t count = std::min({step_bytes, own.rest.size(), most_bytes - own.fetched});
    for (std::size_t at = 0; at < count; at += cache_line) {
        __builtin_prefetch(&own.rest[at], 0, 2);
    }
    own.rest = own.rest.subspan(count);
    own.fetched += count;
    return count > 0;
} catch (const std::exception&) {
    return false;  // The leader meets the same fault, and reports it.
}

std::span<const std::byte> Prefetcher::bytes_of(std::size_t kernel, std::size_t matrix) const {
    const FusedKernel& fused = chain_[kernel].fused_kernel();
    return arguments_.buffer(fused.slots.at(static_cast<std::size_t>(fused.streamed[matrix].slot)).index);
}

Prefetcher::Progress Prefetcher::start_of(std::size_t kernel, int member) const {
    const std::vector<Operand>& matrices = chain_[kernel].fused_kernel().streamed;
    // They share an input, so their rows are equally long.
    const auto rows = [&](const Operand& matrix) {
        return static_cast<std::size_t>(matrix.layout(arguments_.geometry()).ne[1]);
    };
    std::size_t row =
        std::transform_reduce(matrices.begin(), matrices.end(), std::size_t{0}, std::plus(), rows) *
        static_cast<std::size_t>(member) / members_.size();
    for (std::size_t i = 0; i < matrices.size(); row -= rows(matrices[i++])) {
        if (row < rows(matrices[i])) {
            const std::span<const std::byte> all = bytes_of(kernel, i);
            return {kernel, i, all.subspan(all.size() / rows(matrices[i]) * row)};
        }
    }
    return {kernel, matrices.size()};
}

}  // namespace ggml_openvino::cpu

// A table of the in-tree backend's settings. docs/moving.md gives the same reasons.

#include "base/in_tree.h"

#include <algorithm>
#include <array>

namespace ggml_openvino {
namespace {

struct Verdict {
    std::string_view name;
    std::string_view text;
};

constexpr std::string_view lean = "not needed: ggml's weights are the mapped GGUF, which can be paged out";

constexpr auto verdicts = std::to_array<Verdict>({
    {"STATEFUL_EXECUTION", "not needed: the KV cache always stays in place, for any number of slots"},
    {"DISABLE_KV_SLICE", "not needed: attention reads the part of the KV cache that llama.cpp names"},
    {"DISABLE_KV_STATE_RELAYOUT", "not needed: the KV cache keeps ggml's layout"},
    {"MANUAL_GQA_ATTN", "not needed: each target has one form of grouped attention"},
    {"DISABLE_CACHE", "not needed: a program is reused only for graphs that it fits"},
    {"PREFILL_CHUNK_SIZE", "not needed: llama.cpp's -ub sets the size of a prompt's chunks"},
    {"MEMORY_OPTIMIZE", lean},
    {"REDUCE_COMPILE_MEM", lean},
    {"RELEASE_WEIGHTS", lean},
    {"SPILL_DIR", lean},
    {"REQUANT_KQUANT", "not supported: weights keep their values; llama-quantize makes a smaller model"},
    {"PRINT_CGRAPH_TENSOR_ADDRESS", "not supported: GGML_OPENVINO_DEBUG_INPUT logs each port's address"},
});

}  // namespace

std::optional<std::string_view> in_tree_verdict(std::string_view name) {
    const auto* found = std::ranges::find(verdicts, name, &Verdict::name);
    return found != verdicts.end() ? std::optional(found->text) : std::nullopt;
}

}  // namespace ggml_openvino

// Operands' layouts, and fused kernels to and from JSON.

#include "targets/cpu/fused_kernel.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace ggml_openvino::cpu {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Operand, tensor, format, packed, slot)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slot, kind, index, readers, contents, shape)

void to_json(nlohmann::json& json, const Instruction& instruction) {
    std::vector params(instruction.op.params.begin(), instruction.op.params.end());
    while (!params.empty() && params.back() == 0) {
        params.pop_back();
    }
    json = {{"op", instruction.op.name.text()},
            {"params", params},
            {"sources", instruction.sources},
            {"results", instruction.results}};
}

void from_json(const nlohmann::json& json, Instruction& instruction) {
    instruction.op = {graph::Name(json.at("op").get<std::string>())};
    for (std::size_t i = 0; const nlohmann::json& param : json.at("params")) {
        param.get_to(instruction.op.params.at(i++));
    }
    json.at("sources").get_to(instruction.sources);
    json.at("results").get_to(instruction.results);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FusedKernel, slots, instructions, streamed, ordered)

graph::Layout Operand::layout(std::span<const graph::Layout> geometry) const {
    const auto index = static_cast<std::size_t>(tensor);
    if (index >= geometry.size()) {
        throw Error("a kernel names tensor {} of {}", tensor, geometry.size());
    }
    const formats::FormatInfo& info = formats::info(format);
    return packed ? graph::Layout::packed(geometry[index].ne, info.block_elements, info.block_bytes)
                  : geometry[index];
}

std::int64_t Operand::extent(const graph::Layout& layout) const {
    const formats::FormatInfo& info = formats::info(format);
    return layout.extent(info.block_elements, info.block_bytes);
}

std::string encode(const std::vector<FusedKernel>& chain) {
    return nlohmann::json(chain).dump();
}

std::vector<FusedKernel> decode_chain(const std::string& text) {
    return nlohmann::json::parse(text).get<std::vector<FusedKernel>>();
}

}  // namespace ggml_openvino::cpu

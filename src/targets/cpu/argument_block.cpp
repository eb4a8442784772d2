// The only code that knows where the parts of an argument block lie. The geometry comes first, where
// `lower::Sizes` looks for it.

#include "targets/cpu/argument_block.h"

#include <cstring>

#include "base/error.h"

namespace ggml_openvino::cpu {

std::size_t ArgumentBlock::words_for(const graph::Graph& graph) {
    const std::size_t size = graph.tensors.size() * sizeof(graph::Layout) +
                             graph.given().size() * sizeof(BufferReference) + sizeof(Trailer);
    return size / sizeof(std::int32_t);
}

std::span<std::byte> ArgumentBlock::with_trailer(std::span<std::byte> bytes, const Trailer& trailer) {
    std::memcpy(bytes.last(sizeof trailer).data(), &trailer, sizeof trailer);
    return bytes;
}

ArgumentBlock::ArgumentBlock(std::span<std::byte> bytes, const graph::Graph& graph, RunState& state)
    : ArgumentBlock(with_trailer(bytes, {&state, graph.tensors.size()})) {}

ArgumentBlock::ArgumentBlock(std::span<std::byte> bytes) {
    Trailer trailer{};
    if (bytes.size() >= sizeof trailer) {
        std::memcpy(&trailer, bytes.last(sizeof trailer).data(), sizeof trailer);
    }
    if (trailer.state == nullptr ||
        trailer.tensors > (bytes.size() - sizeof trailer) / sizeof(graph::Layout)) {
        throw Error("an extension op is given {} bytes that are no argument block", bytes.size());
    }
    geometry_ = {reinterpret_cast<graph::Layout*>(bytes.data()), trailer.tensors};
    const std::span<std::byte> rest =
        bytes.first(bytes.size() - sizeof trailer).subspan(geometry_.size_bytes());
    references_ = {reinterpret_cast<BufferReference*>(rest.data()), rest.size() / sizeof(BufferReference)};
    state_ = trailer.state;
}

ArgumentBlock::BufferReference& ArgumentBlock::reference(std::size_t index) const {
    if (index >= references_.size()) {
        throw Error("a kernel looks for buffer {} of {}", index, references_.size());
    }
    return references_[index];
}

std::span<std::byte> ArgumentBlock::buffer(std::size_t index) const {
    const auto [data, size] = reference(index);
    return {data, size};
}

void ArgumentBlock::set_buffer(std::size_t index, std::span<std::byte> memory) const {
    reference(index) = {memory.data(), memory.size()};
}

}  // namespace ggml_openvino::cpu

// Makes the tensors of a test's graph, fills them, and reads the results back.

#include "rig/builder.h"

#include <ggml-alloc.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace ggml_openvino::rig {
namespace {

ggml_context_ptr new_context() {
    return ggml_context_ptr(ggml_init({.mem_size = 1 << 20, .mem_buffer = nullptr, .no_alloc = true}));
}

std::size_t elements(const Shape& shape) {
    return static_cast<std::size_t>(
        std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{}));
}

template <typename Integer>
void encode_integers(const std::vector<float>& values, std::byte* bytes) {
    std::ranges::copy(values, reinterpret_cast<Integer*>(bytes));
}

std::vector<std::byte> encode(const ggml_tensor& tensor, const std::vector<float>& values) {
    std::vector<std::byte> bytes(ggml_nbytes(&tensor));
    if (tensor.type == GGML_TYPE_I32) {
        encode_integers<std::int32_t>(values, bytes.data());
    } else if (tensor.type == GGML_TYPE_I64) {
        encode_integers<std::int64_t>(values, bytes.data());
    } else if (!values.empty()) {
        ggml_quantize_chunk(tensor.type, values.data(), bytes.data(), 0, ggml_nrows(&tensor), tensor.ne[0],
                            nullptr);
    }
    return bytes;
}

std::vector<float> decode(const ggml_tensor& tensor) {
    const std::int64_t count = ggml_nelements(&tensor);
    std::vector<float> values(static_cast<std::size_t>(count));
    if (tensor.type == GGML_TYPE_F32) {
        std::copy_n(static_cast<const float*>(tensor.data), count, values.begin());
    } else if (tensor.type == GGML_TYPE_I32) {
        std::copy_n(static_cast<const std::int32_t*>(tensor.data), count, values.begin());
    } else {
        ggml_get_type_traits(tensor.type)->to_float(tensor.data, values.data(), count);
    }
    return values;
}

}  // namespace

GraphBuilder::GraphBuilder()
    : nodes_(new_context()),
      weights_(new_context()),
      state_(new_context()),
      graph_(ggml_new_graph(nodes_.get())) {}

std::vector<float> GraphBuilder::noise(const Shape& shape, std::mt19937& random) {
    std::vector<float> values(elements(shape));
    std::ranges::generate(values, [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
    return values;
}

ggml_tensor* GraphBuilder::make(ggml_context* context, const Shape& shape, ggml_type type,
                                const std::vector<float>& values) {
    ggml_tensor* tensor = ggml_new_tensor(context, type, static_cast<int>(shape.size()), shape.data());
    if (context == nodes_.get()) {
        ggml_set_input(tensor);
    }
    contents_.emplace_back(tensor, encode(*tensor, values));
    return tensor;
}

ggml_tensor* GraphBuilder::input(const Shape& shape, ggml_type type) {
    return make(nodes_.get(), shape, type, noise(shape, random_));
}

ggml_tensor* GraphBuilder::weight(const Shape& shape, ggml_type type) {
    return make(weights_.get(), shape, type, noise(shape, random_weights_));
}

ggml_tensor* GraphBuilder::state(const Shape& shape, ggml_type type) {
    return results_.emplace_back(make(state_.get(), shape, type, noise(shape, random_)));
}

ggml_tensor* GraphBuilder::ids(const Shape& shape, std::int64_t bound, ggml_type type) {
    std::vector<float> deck(static_cast<std::size_t>(bound));
    std::iota(deck.begin(), deck.end(), 0.0F);
    std::vector<float> values(elements(shape));
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::size_t column = i % static_cast<std::size_t>(shape[0]);
        if (column == 0) {
            std::ranges::shuffle(deck, random_);
        }
        values[i] = deck[column % deck.size()];
    }
    return make(nodes_.get(), shape, type, values);
}

ggml_tensor* GraphBuilder::mask(const Shape& shape, ggml_type type) {
    std::vector<float> values = noise(shape, random_);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (i % static_cast<std::size_t>(shape[0]) != 0 && values[i] > 0.3F) {
            values[i] = -std::numeric_limits<float>::infinity();
        }
    }
    return make(nodes_.get(), shape, type, values);
}

std::vector<std::byte>& GraphBuilder::contents_of(const ggml_tensor* tensor) {
    return std::ranges::find(contents_, tensor, [](const auto& each) { return each.first; })->second;
}

ggml_tensor* GraphBuilder::overwrite(ggml_tensor* tensor, std::size_t first,
                                     const std::vector<float>& values) {
    ggml_quantize_chunk(tensor->type, values.data(), &contents_of(tensor).at(first * tensor->nb[0]), 0, 1,
                        std::ssize(values), nullptr);
    return tensor;
}

ggml_tensor* GraphBuilder::count_from(std::int32_t first, ggml_tensor* tensor) {
    auto* const integers = reinterpret_cast<std::int32_t*>(contents_of(tensor).data());
    std::iota(integers, integers + ggml_nelements(tensor), first);
    return tensor;
}

ggml_tensor* GraphBuilder::run(ggml_tensor* tensor) {
    ggml_build_forward_expand(graph_, tensor);
    return tensor;
}

ggml_tensor* GraphBuilder::output(ggml_tensor* tensor) {
    ggml_tensor* root = tensor->view_src != nullptr ? tensor->view_src : tensor;
    ggml_set_output(root);
    results_.push_back(root);
    return run(tensor);
}

void GraphBuilder::allocate_lasting(ggml_backend_buffer_type_t type) {
    buffers_.emplace_back(ggml_backend_alloc_ctx_tensors_from_buft(weights_.get(), type));
    if (buffers_.back()) {
        ggml_backend_buffer_set_usage(buffers_.back().get(), GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    }
    buffers_.emplace_back(ggml_backend_alloc_ctx_tensors_from_buft(state_.get(), type));
}

void GraphBuilder::fill() const {
    for (const auto& [tensor, bytes] : contents_) {
        if (tensor->data != nullptr) {
            ggml_backend_tensor_set(tensor, bytes.data(), 0, bytes.size());
        }
    }
}

std::vector<std::vector<float>> GraphBuilder::results() const {
    std::vector<std::vector<float>> all;
    all.reserve(results_.size());
    for (const ggml_tensor* tensor : results_) {
        all.push_back(decode(*tensor));
    }
    return all;
}

std::vector<std::int32_t> GraphBuilder::last_integers() const {
    if (results_.empty() || results_.back()->type != GGML_TYPE_I32) {
        return {};
    }
    const auto* const integers = static_cast<const std::int32_t*>(results_.back()->data);
    return {integers, integers + ggml_nelements(results_.back())};
}

}  // namespace ggml_openvino::rig

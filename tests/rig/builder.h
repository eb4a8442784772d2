#pragma once

// Builds ggml graphs for tests, with seeded weights, inputs and state.

#include <ggml-backend.h>
#include <ggml-cpp.h>
#include <ggml.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <utility>
#include <vector>

namespace ggml_openvino::rig {

using Shape = std::vector<std::int64_t>;

/// Makes a ggml graph with seeded data, its tensors in the kinds of buffer that llama.cpp uses.
class GraphBuilder {
public:
    GraphBuilder();

    /// Lets a builder stand for its context in ggml's functions.
    operator ggml_context*() const { return nodes_.get(); }

    // These are filled with numbers between -1 and 1.
    ggml_tensor* input(const Shape& shape, ggml_type type = GGML_TYPE_F32);
    ggml_tensor* weight(const Shape& shape, ggml_type type = GGML_TYPE_F32);
    ggml_tensor* state(const Shape& shape, ggml_type type = GGML_TYPE_F32);

    /// An input of numbers below `bound`, which differ within a row as far as they can.
    ggml_tensor* ids(const Shape& shape, std::int64_t bound, ggml_type type = GGML_TYPE_I32);

    /// An input of just these ids.
    ggml_tensor* given_ids(const Shape& shape, const std::vector<float>& values) {
        return make(nodes_.get(), shape, GGML_TYPE_I32, values);
    }

    /// An input with minus infinity in some cells, but never in the first of a row.
    ggml_tensor* mask(const Shape& shape, ggml_type type = GGML_TYPE_F16);

    /// Puts these values in place of the tensor's, from element `first` on. Its type must have no blocks.
    ggml_tensor* overwrite(ggml_tensor* tensor, std::size_t first, const std::vector<float>& values);

    /// Makes an i32 tensor count up from `first`, which may be too large for an f32 to hold exactly.
    ggml_tensor* count_from(std::int32_t first, ggml_tensor* tensor);

    /// Adds the tensor to the graph now, which fixes its place in the order of execution.
    ggml_tensor* run(ggml_tensor* tensor);

    /// Also makes it one of the `results`.
    ggml_tensor* output(ggml_tensor* tensor);

    [[nodiscard]] ggml_cgraph* graph() const { return graph_; }

    void allocate_lasting(ggml_backend_buffer_type_t type);
    void fill() const;

    /// The outputs and all state, as f32.
    [[nodiscard]] std::vector<std::vector<float>> results() const;

    /// The last of the results as it is, if it is i32.
    [[nodiscard]] std::vector<std::int32_t> last_integers() const;

private:
    std::vector<std::byte>& contents_of(const ggml_tensor* tensor);
    ggml_tensor* make(ggml_context* context, const Shape& shape, ggml_type type,
                      const std::vector<float>& values);
    static std::vector<float> noise(const Shape& shape, std::mt19937& random);

    ggml_context_ptr nodes_;
    ggml_context_ptr weights_;
    ggml_context_ptr state_;
    ggml_cgraph* graph_;
    std::vector<ggml_backend_buffer_ptr> buffers_;
    std::vector<std::pair<ggml_tensor*, std::vector<std::byte>>> contents_;
    std::vector<ggml_tensor*> results_;
    // NOLINTBEGIN(bugprone-random-generator-seed): both sides need the same data.
    std::mt19937 random_{1};
    std::mt19937 random_weights_{2};  ///< Apart, so that weights stay the same when other sizes change.
    // NOLINTEND(bugprone-random-generator-seed)
};

using GraphSpec = std::function<void(GraphBuilder&)>;

}  // namespace ggml_openvino::rig

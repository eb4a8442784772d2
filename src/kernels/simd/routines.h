#pragma once

// The border between code for any x86-64, which plans and threads, and the vector code, which is compiled
// once for each instruction set. Only plain data crosses it: the linker may take an inline function that both
// sides use from either.

#include <cstddef>
#include <cstdint>

#include "formats/format.h"

namespace ggml_openvino::kernels {

using namespace formats;

enum class Isa : std::uint8_t;

/// Packed rows of one format.
struct Matrix {
    const std::byte* data;
    std::int64_t stride;  ///< Bytes from one row to the next.
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t ahead;         ///< Bytes from what is being read to what is worth prefetching.
    std::int64_t drift = 0;     ///< What `ahead` grows by from one row to the next.
    bool non_temporal = false;  ///< The hint with which a GEMV prefetches adjacent rows.
};

/// The vectors that one matrix is applied to.
struct Batch {
    const std::byte* const* inputs;
    float* const* outputs;
    std::int64_t count;
    std::int64_t first_output = 0;  ///< Where in each output the results start.
    bool accumulate = false;        ///< Add to the outputs.
    /// The inputs are from `prepare`, and BF16 weights may meet them in the dot products of AVX-512 BF16.
    bool bf16_dots = false;
};

/// Up to this many inputs, unpacking weights into panels may cost more than it saves.
constexpr std::int64_t few_inputs = 8;

/// The scratch that the GEMM needs.
constexpr std::int64_t panel_bytes = std::int64_t{384} * 1024;

/// No vector is wider. Prepared inputs and rows of scores are padded to it.
constexpr std::int64_t vector_bytes = 64;

struct FormatRoutines {
    /// Writes row i to `to + i * stride`.
    void (*decode)(const Matrix& from, float* to, std::int64_t stride);
    /// Null where the plain encoder has to do.
    void (*encode)(const float* from, std::byte* to, std::int64_t count);

    /// Turns `count` activations into an input of `matmul`, of `prepared_bytes(count)`. For scalar formats
    /// that is floats, padded with zeros.
    void (*prepare)(const float* from, std::byte* to, std::int64_t count);
    std::int64_t (*prepared_bytes)(std::int64_t count);

    /// Output i is row i times the input. Up to `gemv_limit` inputs it is a GEMV, which needs no panels.
    void (*matmul)(const Matrix& weights, const Batch& batch, std::byte* panels);
    std::int64_t gemv_limit;
    /// The output is the sum of the rows, each times its float of the input. Null for quantized formats.
    void (*pv_product)(const Matrix& rows, const Batch& batch);
};

/// The cells of a row of a mask that are not minus infinity lie between `begin` and `end`.
struct Visible {
    std::int64_t begin;
    std::int64_t end;
    bool plain;  ///< The whole row is 0.
};

/// A softmax in progress: its weights so far are `exp(score - peak)`, and add up to `total`.
struct RunningSoftmax {
    float peak;
    float total;
};

/// Products of a query with some keys, and what turns them into scores.
struct Scores {
    float* values;
    const float* mask;  ///< Null if it is all 0.
    std::int64_t count;
    float scale;
    float softcap;
    float slope;
};

/// The sigmoid of `slope * x + cubic * x^3`.
struct Logistic {
    float slope;
    float cubic;
    bool times_x;
};

/// A token in one head of a gated delta net. The state has `size` rows of as many floats, which are whole
/// vectors. `from` may be `to`.
struct DeltaStep {
    const float* from;
    float* to;
    const float* q;
    const float* k;
    const float* v;
    const float* decay;  ///< For each column.
    float beta;
    float scale;  ///< Of the output.
    std::int64_t size;
    float* output;
    /// RWKV-7 adds all of `v`. What a row answers to `probe` before it decays is then added along `along`.
    const float* probe = nullptr;
    const float* along = nullptr;
};

/// The same in Mamba's scan, whose state has so many `rows` of `size` floats.
struct SelectiveStep {
    const float* from;
    float* to;
    const float* x;
    const float* b;
    const float* c;
    const float* decay;
    float interval;
    std::int64_t size;
    std::int64_t rows;
    float* output;
};

struct Routines {
    FormatRoutines (*format)(Format format);  ///< All null unless the format is decodable.

    Visible (*find_visible)(const float* mask, std::int64_t count);

    /// Replaces scores by their weights, padded with zeros. Returns the factor by which earlier weights
    /// shrink.
    float (*softmax)(const Scores& scores, RunningSoftmax& running);

    /// The function of each `x`, times its factor unless those are null.
    void (*logistic)(const Logistic& function, const float* x, const float* factors, float* result,
                     std::int64_t count);

    /// `exp(rate * interval)` for each rate.
    void (*decays)(const float* rates, float interval, float* result, std::int64_t count);
    /// The scratch has room for two rows.
    void (*delta_step)(const DeltaStep& step, float* scratch);
    void (*selective_step)(const SelectiveStep& step);
};

/// Null for `Isa::reference`.
const Routines* routines(Isa isa);

namespace avx2 {
extern const Routines routines;
}
namespace avx_vnni {
extern const Routines routines;
}
namespace avx512_vnni {
extern const Routines routines;
}

}  // namespace ggml_openvino::kernels

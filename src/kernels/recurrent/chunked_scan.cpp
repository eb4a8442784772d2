// With `S` the state before a chunk, and `D(s, t)` the product of the decays after token s up to token t:
//
//     u[t]      = gain * (v[t] - D(-1, t) S k[t] - sum over s < t of D(s, t) (k[s] . k[t]) u[s])
//     output[t] = D(-1, t) S q[t] + sum over s <= t of D(s, t) (k[s] . q[t]) u[s]
//     next S    = D(-1, last) S + sum over s of D(s, last) u[s] k[s]^T
//
// Each product is a weighted sum of rows, once `S` is transposed. The chunk's keys stand beside it as further
// columns, so one pass gives both `S k[t]` and each `k[s] . k[t]`.

#include "kernels/recurrent/chunked_scan.h"

#include <algorithm>
#include <array>

#include "kernels/parallel/scratch.h"
#include "kernels/rows/transpose.h"
#include "kernels/simd/routines.h"
#include "kernels/simd/vectorized.h"

namespace ggml_openvino::kernels {
namespace {

/// The products within a chunk grow with its square.
constexpr std::int64_t chunk = 16;
constexpr std::int64_t float_bytes = sizeof(float);
constexpr std::int64_t line_floats = 16;

/// A decay that has gone below this counts as 0, before subnormal numbers slow the sums down.
constexpr float negligible = 1e-20F;

const std::byte* bytes_of(const float* values) {
    return reinterpret_cast<const std::byte*>(values);
}

class ChunkedScan {
public:
    ChunkedScan(Isa isa, const LinearAttention& head)
        : head_(head),
          sum_rows_(routines(isa)->format(Format::f32).pv_product),
          width_(head.value_size),
          stride_(width_ + chunk),
          memory_((head.key_size + 3 * chunk) * stride_ * float_bytes),
          pointers_(2 * head.key_size * std::int64_t{sizeof(float*)}),
          key_columns_(reinterpret_cast<const std::byte**>(pointers_.bytes())),
          state_rows_(reinterpret_cast<float**>(pointers_.bytes()) + head.key_size) {
        transpose_words(bytes_of(head.from), head.key_size * float_bytes, memory_.bytes(),
                        stride_ * float_bytes, width_, head.key_size);
        for (std::int64_t i = 0; i < head.key_size; ++i) {
            state_rows_[i] = row(i);
            key_columns_[i] = bytes_of(row(i) + width_);
        }
    }

    void take_chunk(std::int64_t first) {
        for (std::int64_t t = 0; t < chunk; ++t) {
            tokens_[t] = head_.token(first + t);
            // Each token's rows lie among those of all other heads, where no prefetcher looks for them.
            for (std::int64_t j = 0; j < width_; j += line_floats) {
                __builtin_prefetch(tokens_[t].v + j);
                __builtin_prefetch(tokens_[t].output + j, 1);
            }
            for (std::int64_t i = 0; i < head_.key_size; i += line_floats) {
                __builtin_prefetch(tokens_[t].q + i);
            }
        }
        ask_state();
        decays_[0] = 1;
        for (std::int64_t t = 0; t < chunk; ++t) {
            take_token(t);
        }
        update_state();
    }

    void store_state() const {
        transpose_words(memory_.bytes(), stride_ * float_bytes, reinterpret_cast<std::byte*>(head_.to),
                        head_.key_size * float_bytes, head_.key_size, width_);
    }

private:
    // The rows of the transposed state come first.
    [[nodiscard]] float* row(std::int64_t i) const { return memory_.floats() + i * stride_; }
    [[nodiscard]] float* answer(std::int64_t t) const { return row(head_.key_size + t); }
    [[nodiscard]] float* prediction(std::int64_t t) const { return answer(chunk + t); }
    [[nodiscard]] float* update(std::int64_t t) const { return answer(2 * chunk + t); }

    [[nodiscard]] Matrix rows_from(const float* first, std::int64_t count, std::int64_t columns) const {
        return {bytes_of(first), stride_ * float_bytes, count, columns, 0};
    }

    static void scale(float* values, std::int64_t count, float factor) {
        std::transform(values, values + count, values, [=](float value) { return value * factor; });
    }

    void ask_state() const {
        std::array<const std::byte*, 2 * chunk> inputs;
        std::array<float*, 2 * chunk> outputs;
        for (std::int64_t t = 0; t < chunk; ++t) {
            for (std::int64_t i = 0; i < head_.key_size; ++i) {
                row(i)[width_ + t] = tokens_[t].k[i];
            }
            inputs[t] = bytes_of(tokens_[t].q);
            outputs[t] = answer(t);
            inputs[chunk + t] = bytes_of(tokens_[t].k);
            outputs[chunk + t] = prediction(t);
        }
        sum_rows_(rows_from(row(0), head_.key_size, stride_),
                  {inputs.data(), outputs.data(), head_.delta_rule ? 2 * chunk : chunk});
    }

    void take_token(std::int64_t t) {
        const LinearAttention::Token& token = tokens_[t];
        for (std::int64_t s = 0; s <= t; ++s) {
            const float decay = decays_[s] * token.decay;
            decays_[s] = decay < negligible ? 0 : decay;
        }
        decays_[t + 1] = 1;

        const std::array sums{answer(t), prediction(t)};
        const std::array weights{bytes_of(sums[0] + width_), bytes_of(sums[1] + width_)};
        const std::int64_t count = head_.delta_rule ? 2 : 1;
        for (std::int64_t i = 0; i < count; ++i) {
            scale(sums[i], width_, decays_[0]);
            for (std::int64_t s = 0; s < t; ++s) {
                sums[i][width_ + s] *= decays_[s + 1];
            }
        }
        sum_rows_(rows_from(update(0), t, width_), {weights.data(), sums.data(), count, 0, true});

        float* const u = update(t);
        const float overlap = sums[0][width_ + t];
#pragma omp simd
        for (std::int64_t j = 0; j < width_; ++j) {
            u[j] = token.gain * (head_.delta_rule ? token.v[j] - sums[1][j] : token.v[j]);
            token.output[j] = (sums[0][j] + overlap * u[j]) * head_.scale;
        }
    }

    void update_state() const {
        for (std::int64_t t = 0; t < chunk; ++t) {
            scale(update(t), width_, decays_[t + 1]);
        }
        for (std::int64_t i = 0; i < head_.key_size; ++i) {
            scale(row(i), width_, decays_[0]);
        }
        sum_rows_(rows_from(update(0), chunk, width_), {key_columns_, state_rows_, head_.key_size, 0, true});
    }

    const LinearAttention& head_;
    decltype(FormatRoutines::pv_product) sum_rows_;
    std::int64_t width_;
    std::int64_t stride_;
    Scratch memory_;
    Scratch pointers_;
    const std::byte** key_columns_;
    float** state_rows_;
    std::array<LinearAttention::Token, chunk> tokens_{};
    std::array<float, chunk + 1> decays_{};  ///< `D(s - 1, t)` for each s, with t the latest token.
};

}  // namespace

std::int64_t scan_in_chunks(Isa isa, const LinearAttention& head, std::int64_t tokens) {
    // Transposing the state there and back takes as long as several tokens.
    if (isa == Isa::reference || tokens < 2 * chunk || head.value_size < chunk) {
        return 0;
    }
    ChunkedScan scan(isa, head);
    std::int64_t done = 0;
    for (; done + chunk <= tokens; done += chunk) {
        vectorized(isa, [&] { scan.take_chunk(done); });
    }
    scan.store_state();
    return done;
}

}  // namespace ggml_openvino::kernels

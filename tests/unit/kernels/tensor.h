#pragma once

// Tensors and machines for the kernels' tests.

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "formats/codebooks.h"
#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

using Shape = std::array<std::int64_t, 4>;

std::vector<Format> decodable_formats();

/// That of the ggml which the tests link.
Dequantizer ggml_dequantizer(std::string_view name, std::int64_t elements, std::int64_t bytes);

struct Layout {
    std::array<int, 4> order{0, 1, 2, 3};  ///< The axes, from the innermost in memory outwards.
    std::int64_t gap = 0;                  ///< Unused blocks after each run along the innermost.
};

constexpr Layout padded{.gap = 3};
constexpr Layout transposed{.order = {1, 0, 2, 3}, .gap = 1};
constexpr Layout interleaved{.order = {0, 2, 1, 3}};

/// A view and its memory, which starts as NaNs and ends at a page that faults.
class Tensor : public View {
public:
    Tensor(Format element_format, Shape shape, Layout layout = {});

    /// Values of about unit size, the same in every run. Quantized blocks take every code and scale.
    static Tensor random(Format format, Shape shape, Layout layout = {});
    static Tensor of(Format format, Shape shape, const std::vector<float>& values, Layout layout = {});

    /// Sets every byte of every block, but for those that make up its floating-point scales.
    void fill_codes(std::uint8_t byte) const;

    [[nodiscard]] const View& view() const { return *this; }
    /// The elements in order.
    [[nodiscard]] std::vector<float> values() const;
    /// All of the memory, gaps included.
    [[nodiscard]] std::vector<std::uint8_t> bytes() const;

private:
    std::int64_t size_;
    std::shared_ptr<void> mapping_;
};

/// The instruction sets that this program tests, slowest first: the CPU's own, or emulated ones.
std::vector<Isa> tested_isas();

/// A machine whose forks run on real threads.
Machine machine_of(Isa isa, int threads = 1);

/// Every vector instruction set under test, on each of the thread counts.
std::vector<Machine> vector_machines(const std::vector<int>& threads = {1});

/// The same and the reference.
std::vector<Machine> all_machines(const std::vector<int>& threads = {1});

std::string describe(const Machine& machine);

/// Whether no element is further from `expected` than f32 sums in another order explain, and the gaps are
/// untouched.
testing::AssertionResult agrees(const Tensor& actual, const Tensor& expected);

}  // namespace ggml_openvino::kernels

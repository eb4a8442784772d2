// Fills tensors of any format with seeded values.

#include "tensor.h"

#include <ggml.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>
#include <random>
#include <thread>
#include <utility>

#include "formats/codebooks.h"
#include "formats/half.h"
#include "kernels/parallel/tasks.h"
#include "kernels/rows/convert.h"

namespace ggml_openvino::kernels {
namespace {

constexpr std::int64_t page = 4096;

void fork_threads(int count, const std::function<void(int)>& work) {
    std::vector<std::jthread> threads;
    for (int i = 1; i < count; ++i) {
        threads.emplace_back(work, i);
    }
    work(0);
}

Run row_run(const View& view, std::int64_t row) {
    const auto [i1, i2, i3] = locate(view, row);
    return run_at(view, 0, i1, i2, i3);
}

class Codebooks : public testing::Environment {
    void SetUp() override { learn_codebooks(ggml_dequantizer); }
};

const auto* const codebooks = testing::AddGlobalTestEnvironment(new Codebooks);

/// Gives a block the scale `d`, and `m` for its minimums if it stores that. FP4 gets scales near 1/8.
void set_scales(Format format, std::byte* block, float d, float m) {
    const auto set_half = [&](std::int64_t offset, float value) {
        encode(&value, {block + offset, Format::f16, 2}, 1);
    };
    const std::int64_t end = info(format).block_bytes;
    switch (format) {
        case Format::q4_1:
        case Format::q5_1:
        case Format::q4_k:
        case Format::q5_k:
            set_half(0, d);
            return set_half(2, m);
        case Format::q2_k:
            set_half(end - 4, d);
            return set_half(end - 2, m);
        case Format::q3_k:
        case Format::q6_k:
        case Format::tq1_0:
        case Format::tq2_0:
            return set_half(end - 2, d);
        case Format::mxfp4:
            *block = (*block & std::byte{3}) | std::byte{124};
            return;
        case Format::nvfp4:
            std::for_each_n(block, 4,
                            [](std::byte& scale) { scale = (scale & std::byte{15}) | std::byte{32}; });
            return;
        case Format::iq1_m:
            for (int i = 0; i < 4; ++i) {
                const auto nibble = static_cast<std::byte>(static_cast<unsigned>(to_half(d)) >> 4 * i << 4);
                block[end - 7 + 2 * i] = (block[end - 7 + 2 * i] & std::byte{15}) | nibble;
            }
            return;
        default:
            return set_half(0, d);
    }
}

/// Sets scales so that the block's largest value is about `size`.
void normalize_block(Format format, std::byte* block, float size, float minimum) {
    std::array<float, largest_block> values{};
    set_scales(format, block, 1, 0);
    decode({block, format, 0}, values.data(), info(format).block_elements);
    const float largest = std::max({1.0F, std::ranges::max(values), -std::ranges::min(values)});
    set_scales(format, block, size / largest, info(format).block_elements == 32 ? minimum : minimum / 50);
}

void randomize_block(Format format, std::byte* block, std::minstd_rand& generator) {
    std::generate_n(block, info(format).block_bytes,
                    [&] { return static_cast<std::byte>(generator() >> 8); });
    std::uniform_real_distribution unit(-1.0F, 1.0F);
    const float size = 2 * unit(generator);
    normalize_block(format, block, size, unit(generator));
}

}  // namespace

/// Not through a `Host`, since one test gives the stock ggml the formats of a later one, which no host check
/// passes.
Dequantizer ggml_dequantizer(std::string_view name, std::int64_t elements, std::int64_t bytes) {
    for (int type = 0; type < GGML_TYPE_COUNT; ++type) {
        const ggml_type_traits& traits = *ggml_get_type_traits(static_cast<ggml_type>(type));
        if (traits.type_name != nullptr && traits.type_name == name && traits.blck_size == elements &&
            std::cmp_equal(traits.type_size, bytes)) {
            return traits.to_float;
        }
    }
    return nullptr;
}

std::vector<Format> decodable_formats() {
    std::vector<Format> result;
    std::ranges::copy_if(all_formats(), std::back_inserter(result),
                         [](Format format) { return info(format).decodable; });
    return result;
}

Tensor::Tensor(Format element_format, Shape shape, Layout layout) : size_(info(element_format).block_bytes) {
    format = element_format;
    ne = shape;
    shape[0] /= info(format).block_elements;
    shape[layout.order[0]] += layout.gap;
    for (const int axis : layout.order) {
        nb[axis] = size_;
        size_ *= shape[axis];
    }
    const std::int64_t usable = round_up(size_, page);
    void* const base = mmap(nullptr, usable + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapping_.reset(base, [usable](void* address) { munmap(address, usable + page); });
    mprotect(base, usable, PROT_READ | PROT_WRITE);
    data = static_cast<std::byte*>(base) + usable - size_;
    std::memset(data, 0xff, size_);
}

Tensor Tensor::random(Format format, Shape shape, Layout layout) {
    Tensor tensor(format, shape, layout);
    std::minstd_rand generator(tensor.size_ * 31 + shape[0]);
    std::vector<float> values(shape[0]);
    for (std::int64_t row = 0; row < tensor.rows(); ++row) {
        const Run run = row_run(tensor, row);
        if (info(format).block_elements == 1) {
            std::ranges::generate(values,
                                  [&] { return std::uniform_real_distribution(-2.0F, 2.0F)(generator); });
            encode(values.data(), run, shape[0]);
            continue;
        }
        for (std::int64_t b = 0; b < shape[0] / info(format).block_elements; ++b) {
            randomize_block(format, run.data + b * run.stride, generator);
        }
    }
    return tensor;
}

Tensor Tensor::of(Format format, Shape shape, const std::vector<float>& values, Layout layout) {
    Tensor tensor(format, shape, layout);
    for (std::int64_t row = 0; row < tensor.rows(); ++row) {
        const Run run = row_run(tensor, row);
        if (format != Format::i64) {
            encode(values.data() + row * shape[0], run, shape[0]);
            continue;
        }
        for (std::int64_t i = 0; i < shape[0]; ++i) {
            const auto value = static_cast<std::int64_t>(values[row * shape[0] + i]);
            std::memcpy(run.data + i * run.stride, &value, sizeof value);
        }
    }
    return tensor;
}

void Tensor::fill_codes(std::uint8_t byte) const {
    std::memset(data, byte, size_);
    for (std::byte* block = data; block < data + size_; block += nb[0]) {
        normalize_block(format, block, 1, 0.25F);
    }
}

std::vector<float> Tensor::values() const {
    std::vector<float> result(ne[0] * rows());
    for (std::int64_t row = 0; row < rows(); ++row) {
        decode(row_run(*this, row), result.data() + row * ne[0], ne[0]);
    }
    return result;
}

std::vector<std::uint8_t> Tensor::bytes() const {
    const auto* first = reinterpret_cast<const std::uint8_t*>(data);
    return {first, first + size_};
}

Machine machine_of(Isa isa, int threads) {
    return {isa, threads, fork_threads};
}

std::vector<Machine> all_machines(const std::vector<int>& threads) {
    std::vector<Machine> machines;
    for (const Isa isa : tested_isas()) {
        for (const int count : threads) {
            machines.push_back(machine_of(isa, count));
        }
    }
    return machines;
}

std::vector<Machine> vector_machines(const std::vector<int>& threads) {
    std::vector<Machine> machines = all_machines(threads);
    std::erase_if(machines, [](const Machine& machine) { return machine.isa == Isa::reference; });
    return machines;
}

std::string describe(const Machine& machine) {
    return std::string(name(machine.isa)) + " on " + std::to_string(machine.threads) + " threads";
}

testing::AssertionResult agrees(const Tensor& actual, const Tensor& expected) {
    const auto floats = [](const Tensor& tensor) {
        const std::vector<std::uint8_t> bytes = tensor.bytes();
        std::vector<float> result(bytes.size() / sizeof(float));
        std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(result.data()));
        return result;
    };
    float largest = 0;
    for (const float value : expected.values()) {
        if (!std::isfinite(value)) {
            return testing::AssertionFailure() << "the expected result holds " << value;
        }
        largest = std::max(largest, std::abs(value));
    }
    const std::vector<float> got = floats(actual);
    const std::vector<float> wanted = floats(expected);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        if (std::isnan(wanted[i]) ? !std::isnan(got[i])
                                  : !(std::abs(got[i] - wanted[i]) <= 2e-5F * largest)) {
            return testing::AssertionFailure() << "float " << i << " is " << got[i] << ", not " << wanted[i];
        }
    }
    return testing::AssertionSuccess();
}

}  // namespace ggml_openvino::kernels

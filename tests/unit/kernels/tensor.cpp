#include "tensor.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <thread>

#include "kernels/blocks.h"
#include "kernels/convert.h"
#include "kernels/tasks.h"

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

void randomize_block(Format format, std::byte* block, std::minstd_rand& generator) {
    const auto set_half = [&](std::size_t offset, float magnitude) {
        const float value = std::uniform_real_distribution(-magnitude, magnitude)(generator);
        encode(&value, {block + offset, Format::f16, 2}, 1);
    };
    std::generate_n(block, info(format).block_bytes,
                    [&] { return static_cast<std::byte>(generator() >> 8); });
    if (format == Format::q6_k) {
        set_half(offsetof(BlockQ6K, d), 0.001F);
    } else if (format == Format::q4_k || format == Format::q5_k) {
        set_half(offsetof(BlockQ4K, d), 0.002F);
        set_half(offsetof(BlockQ4K, dmin), 0.02F);
    } else {
        set_half(0, format == Format::q8_0 ? 0.02F : 0.2F);
    }
}

}  // namespace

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

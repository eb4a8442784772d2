// Times each kernel alone, and prints its share of what bounds it: the memory's bandwidth, or the peak of
// multiply-adds. `make bench-kernels` measures those two, and passes them with the number of threads.
//
//     bench-kernels BANDWIDTH MULTIPLY_ADDS THREADS [Google Benchmark's flags]

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <chrono>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "kernels/attention/attention.h"
#include "kernels/matmul/matmul.h"
#include "kernels/parallel/tasks.h"
#include "kernels/parallel/team.h"
#include "kernels/recurrent/delta_net.h"
#include "kernels/recurrent/short_conv.h"
#include "kernels/recurrent/ssm.h"
#include "kernels/recurrent/wkv.h"
#include "kernels/rows/activation.h"
#include "kernels/rows/elementwise.h"
#include "kernels/rows/reduction.h"
#include "unit/kernels/tensor.h"

namespace ggml_openvino::kernels {
namespace {

/// Bytes, and 8-bit multiply-adds: in a second, or in a call of a kernel.
struct Work {
    double bytes = 0;
    double multiply_adds = 0;
};

/// A vector holds a quarter as many floats as bytes.
constexpr double per_f32 = 4;

/// More than any CPU's caches hold for a few cores.
constexpr std::int64_t beyond_caches = std::int64_t{256} << 20;

Work limits;
int threads = 1;

void measure(benchmark::State& state, const Work& work, const std::function<void(const Machine&)>& kernel) {
    with_team(machine_of(best_isa(), threads), [&](const Machine& team) {
        kernel(team);
        const auto start = std::chrono::steady_clock::now();
        while (state.KeepRunning()) {
            kernel(team);
        }
        const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
        const double percent = 100 * static_cast<double>(state.iterations()) / took.count();
        state.SetLabel(fmt::format("{:4.0f}% of bandwidth {:4.0f}% of peak",
                                   percent * work.bytes / limits.bytes,
                                   percent * work.multiply_adds / limits.multiply_adds));
    });
}

double elements(const View& view) {
    return static_cast<double>(view.ne[0] * view.rows());
}

double bytes(const View& view) {
    const FormatInfo& format = info(view.format);
    return elements(view) * static_cast<double>(format.block_bytes) /
           static_cast<double>(format.block_elements);
}

/// Copies of one random tensor, which take turns so that each has left the caches when it is read.
class Copies {
public:
    Copies(Format format, const Shape& shape, std::int64_t total_bytes)
        : all_(format, {shape[0], shape[1], shape[2], ceil_div(total_bytes, size_of(format, shape))}) {
        const Tensor row = Tensor::random(format, {shape[0], 1, 1, 1});
        for (std::int64_t i = 0; i < all_.rows(); ++i) {
            std::memcpy(all_.row(i), row.data, all_.nb[1]);
        }
    }

    View next() {
        View one{all_.data, all_.format, all_.ne, all_.nb};
        one.data = all_.row(0, 0, turn_++ % all_.ne[3]);
        one.ne[3] = 1;
        return one;
    }

private:
    static std::int64_t size_of(Format format, const Shape& shape) {
        return static_cast<std::int64_t>(bytes({.format = format, .ne = shape}));
    }

    Tensor all_;
    std::int64_t turn_ = 0;
};

Tensor randoms(const Shape& shape) {
    return Tensor::random(Format::f32, shape);
}

/// Each element is the value. Decays and gates must keep a state finite for any number of steps.
Tensor filled(const Shape& shape, float value) {
    return Tensor::of(Format::f32, shape, std::vector(shape[0] * shape[1] * shape[2] * shape[3], value));
}

void time_matmul(benchmark::State& state, Format format, const Shape& shape, std::int64_t total_bytes) {
    const std::int64_t tokens = state.range();
    Copies weights(format, shape, total_bytes);
    const Tensor x = randoms({shape[0], tokens, 1, 1});
    const Tensor y(Format::f32, {shape[1], tokens, 1, 1});
    const double price = info(format).block_elements == 1 ? per_f32 : 1;
    measure(state, {bytes(weights.next()), price * elements(weights.next()) * static_cast<double>(tokens)},
            [&](const Machine& team) { matmul(team, std::array{Matmul{weights.next(), y.view()}}, x); });
}

void time_attention(benchmark::State& state, std::int64_t size, std::int64_t kv_heads, std::int64_t group,
                    std::int64_t total_bytes) {
    const std::int64_t tokens = state.range(0);
    const std::int64_t cells = state.range(1);
    Copies caches(Format::f16, {size, kv_heads, cells, 1}, total_bytes);
    const auto next_cache = [&] {
        View cache = caches.next();
        std::swap(cache.ne[1], cache.ne[2]);
        std::swap(cache.nb[1], cache.nb[2]);
        return cache;
    };
    const Tensor q = randoms({size, tokens, kv_heads * group, 1});
    const Tensor mask = Tensor::of(Format::f16, {cells, tokens, 1, 1}, std::vector(cells * tokens, 0.0F));
    const Tensor y(Format::f32, {size, kv_heads * group, tokens, 1});
    const Work work{2 * bytes(next_cache()), 2 * per_f32 * elements(q) * static_cast<double>(cells)};
    measure(state, work, [&](const Machine& team) {
        flash_attention(team,
                        {q.view(), next_cache(), next_cache(), mask.view(), {}, {}, 0.1F, 0, 0, y.view()});
    });
}

/// Each element of a state is read, written, and multiplied `passes` times for each token.
Work scan_work(const View& state, std::int64_t tokens, double passes) {
    return {2 * bytes(state), passes * per_f32 * elements(state) * static_cast<double>(tokens)};
}

void time_delta_net(benchmark::State& state) {
    constexpr std::int64_t size = 128;
    constexpr std::int64_t heads = 16;
    const std::int64_t tokens = state.range();
    const Tensor keys = filled({size, heads, tokens, 1}, 0.05F);
    const Tensor v = randoms({size, heads, tokens, 1});
    const Tensor gate = filled({1, heads, tokens, 1}, -0.1F);
    const Tensor beta = filled({1, heads, tokens, 1}, 0.5F);
    const Tensor result(Format::f32, {size * heads, tokens + size, 1, 1});
    Copies states(Format::f32, {size, size, heads, 1}, beyond_caches);
    measure(state, scan_work(states.next(), tokens, 3), [&](const Machine& team) {
        const View own = states.next();
        gated_delta_net(team, {keys.view(), keys.view(), v.view(), gate.view(), beta.view(), own, true,
                               result.view(), own});
    });
}

void time_mamba(benchmark::State& state) {
    constexpr std::int64_t size = 128;
    constexpr std::int64_t width = 64;
    constexpr std::int64_t heads = 32;
    const std::int64_t tokens = state.range();
    const Tensor x = randoms({width, heads, tokens, 1});
    const Tensor intervals = randoms({heads, tokens, 1, 1});
    const Tensor rates = filled({1, heads, 1, 1}, -0.1F);
    const Tensor b = randoms({size, 1, tokens, 1});
    const Tensor ids = Tensor::of(Format::i32, {1, 1, 1, 1}, {0});
    const Tensor result(Format::f32, {width * heads, tokens + size, 1, 1});
    Copies states(Format::f32, {size, width, heads, 1}, beyond_caches);
    measure(state, scan_work(states.next(), tokens, 2), [&](const Machine& team) {
        ssm_scan(team, {states.next(), x.view(), intervals.view(), rates.view(), b.view(), b.view(),
                        ids.view(), result.view()});
    });
}

void time_rwkv(benchmark::State& state) {
    constexpr std::int64_t size = 64;
    constexpr std::int64_t heads = 32;
    const std::int64_t tokens = state.range(0);
    const Tensor series = filled({size, heads, tokens, 1}, 0.1F);
    const Tensor result(Format::f32, {size * heads, tokens + size, 1, 1});
    Copies states(Format::f32, {size * size * heads, 1, 1, 1}, beyond_caches);
    measure(state, scan_work(states.next(), tokens, 3), [&](const Machine& team) {
        const View& any = series;
        const Wkv wkv{any, any, any, any, states.next(), result.view()};
        state.range(1) == 6 ? rwkv_wkv6(team, wkv, any) : rwkv_wkv7(team, wkv, any, any);
    });
}

using RowKernel = std::function<void(const Machine&, const View& x, const View& y)>;

void time_rows(benchmark::State& state, const RowKernel& kernel) {
    const Tensor x = randoms({2048, state.range(), 1, 1});
    const Tensor y(Format::f32, x.ne);
    measure(state, {2 * bytes(x), 0}, [&](const Machine& team) { kernel(team, x, y); });
}

void time_short_conv(benchmark::State& state) {
    constexpr std::int64_t channels = 6144;
    const Tensor x = randoms({3 + state.range(), channels, 1, 1});
    const Tensor weights = randoms({4, channels, 1, 1});
    const Tensor y(Format::f32, {channels, state.range(), 1, 1});
    measure(state, {bytes(x) + bytes(y), 4 * per_f32 * elements(y)},
            [&](const Machine& team) { short_conv(team, x, weights, y); });
}

/// Every thread must come, since the first waits for the others' tasks.
void time_fork(benchmark::State& state) {
    measure(state, {}, [](const Machine& team) {
        std::atomic<int> begun = 0;
        run_tasks(team, threads, threads, [&](std::int64_t) {
            for (++begun; begun < threads;) {
            }
        });
    });
}

template <typename... Arguments>
auto* add_benchmark(const std::string& name, const Arguments&... arguments) {
    return benchmark::RegisterBenchmark(name, arguments...)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

void add_benchmarks() {
    for (const Format format : decodable_formats()) {
        const std::string name(info(format).name);
        add_benchmark("matmul/" + name, time_matmul, format, Shape{2048, 4096, 1, 1}, beyond_caches)
            ->ArgsProduct({{1, 2, 4, 8, 16, 512}});
        add_benchmark("narrow_matmul/" + name, time_matmul, format, Shape{768, 1024, 1, 1}, beyond_caches)
            ->ArgsProduct({{1, 512}});
        add_benchmark("cached_matmul/" + name, time_matmul, format, Shape{2048, 512, 1, 1}, 1)->Arg(1);
    }
    for (const auto& [size, kv_heads, group] : {std::array{64, 3, 3}, {128, 8, 4}}) {
        const std::string name = fmt::format("attention/{}x{}x{}", size, kv_heads, group);
        add_benchmark(name, time_attention, size, kv_heads, group, beyond_caches)
            ->ArgsProduct({{1, 512}, {256, 4096}});
        add_benchmark("cached_" + name, time_attention, size, kv_heads, group, 1)->Args({1, 4096});
    }
    const std::vector<std::int64_t> tokens{1, 512};
    add_benchmark("delta_net", time_delta_net)->ArgsProduct({tokens});
    add_benchmark("mamba", time_mamba)->ArgsProduct({tokens});
    add_benchmark("rwkv", time_rwkv)->ArgsProduct({tokens, {6, 7}});
    add_benchmark("short_conv", time_short_conv)->ArgsProduct({tokens});
    const std::pair<const char*, RowKernel> row_kernels[]{
        {"add", [](const Machine& team, const View& x, const View& y) { add(team, x, x, y); }},
        {"rms_norm", [](const Machine& team, const View& x, const View& y) { rms_norm(team, x, 1e-6F, y); }},
        {"layer_norm",
         [](const Machine& team, const View& x, const View& y) { layer_norm(team, x, 1e-6F, y); }},
        {"swiglu",
         [](const Machine& team, const View& x, const View& y) { glu(team, Activation::silu, x, x, y); }},
    };
    for (const auto& [name, kernel] : row_kernels) {
        add_benchmark(name, time_rows, kernel)->ArgsProduct({tokens});
    }
    add_benchmark("fork", time_fork);
}

}  // namespace
}  // namespace ggml_openvino::kernels

int main(int argc, char** argv) try {
    using namespace ggml_openvino::kernels;
    benchmark::Initialize(&argc, argv);
    if (argc != 4) {
        throw std::invalid_argument(
            "usage: bench-kernels BANDWIDTH MULTIPLY_ADDS THREADS [--benchmark_filter=...]");
    }
    limits = {std::stod(argv[1]), std::stod(argv[2])};
    threads = std::stoi(argv[3]);
    learn_codebooks(ggml_dequantizer);
    benchmark::AddCustomContext("instruction set", std::string(name(best_isa())));
    add_benchmarks();
    return benchmark::RunSpecifiedBenchmarks() > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputc('\n', stderr);
    return EXIT_FAILURE;
}

// Prints, as JSON, the bytes that the threads can read from memory in a second, and the 8-bit multiply-adds
// that they can do in one. The arguments are the CPUs to use, a thread on each.

#include <immintrin.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <barrier>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

namespace {

#if defined(__AVX512VNNI__)
using Vector = __m512i;

Vector multiply_add(Vector sum, Vector a, Vector b) {
    return _mm512_dpbusd_epi32(sum, a, b);
}
#elif defined(__AVXVNNI__)
using Vector = __m256i;

Vector multiply_add(Vector sum, Vector a, Vector b) {
    return _mm256_dpbusd_avx_epi32(sum, a, b);
}
#else
using Vector = __m256i;

// Products of 4-bit weights can be summed in 16 bits for a while, so widening is not part of the peak.
Vector multiply_add(Vector sum, Vector a, Vector b) {
    return _mm256_add_epi16(sum, _mm256_maddubs_epi16(a, b));
}
#endif

// Beyond any CPU's caches, also where many threads come with much of them.
constexpr std::size_t kLeastBytes = std::size_t{512} << 20;
constexpr std::size_t kLeastBytesPerThread = std::size_t{32} << 20;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
// Enough independent sums to hide the instruction's latency, and few enough for 16 registers.
constexpr std::size_t kSums = 12;
constexpr std::size_t kRounds = 4'000'000;
constexpr int kPasses = 4;

// Makes the compiler hold the value in a register and forget what it is.
void hide(Vector& value) {
    asm volatile("" : "+x"(value));
}

template <std::size_t Streams>
void read_all(const Vector* data, std::size_t count) {
    const std::size_t length = count / Streams;
    Vector sum{};
    for (std::size_t i = 0; i < length; ++i) {
#pragma GCC unroll 8
        for (std::size_t stream = 0; stream < Streams; ++stream) {
            sum ^= data[stream * length + i];
        }
    }
    hide(sum);
}

// The sums are separate variables, since GCC would store an array's after every instruction.
template <typename... Sums>
void multiply(Sums... sums) {
    if constexpr (sizeof...(sums) < kSums) {
        multiply(sums..., Vector{});
    } else {
        Vector a{};
        Vector b{};
        hide(b);
        for (std::size_t round = 0; round < kRounds; ++round) {
            ((hide(a), sums = multiply_add(sums, a, b), hide(sums)), ...);
        }
    }
}

void pin(int cpu) {
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    sched_setaffinity(0, sizeof set, &set);
}

// The shortest time in which all threads, starting together, finish the work.
double best_seconds(std::barrier<>& all, const auto& work) {
    using Clock = std::chrono::steady_clock;
    auto best = Clock::duration::max();
    for (int pass = 0; pass < kPasses; ++pass) {
        // Taken before the barrier, a thread's start can only be early, and the rate is never flattered.
        const auto start = Clock::now();
        all.arrive_and_wait();
        work();
        all.arrive_and_wait();
        best = std::min(best, Clock::now() - start);
    }
    return std::chrono::duration<double>(best).count();
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> cpus(argv + 1, argv + argc);
    if (cpus.empty()) {
        std::cerr << "usage: probe CPU...\n";
        return EXIT_FAILURE;
    }
    const std::size_t bytes =
        std::max(kLeastBytes / cpus.size() / kHugePage * kHugePage, kLeastBytesPerThread);
    std::barrier<> all(static_cast<std::ptrdiff_t>(cpus.size()));
    std::vector<std::jthread> threads;
    for (const std::string& cpu : cpus) {
        threads.emplace_back([&] {
            pin(std::stoi(cpu));
            auto* data = static_cast<Vector*>(std::aligned_alloc(kHugePage, bytes));
            madvise(data, bytes, MADV_HUGEPAGE);
            std::memset(data, 1, bytes);
            const std::size_t count = bytes / sizeof(Vector);
            // Prefetchers differ in how many streams serve them best.
            const double reading = std::min({best_seconds(all, [&] { read_all<1>(data, count); }),
                                             best_seconds(all, [&] { read_all<4>(data, count); }),
                                             best_seconds(all, [&] { read_all<8>(data, count); })});
            const double multiplying = best_seconds(all, [] { multiply(); });
            std::free(data);
            if (&cpu == &cpus.front()) {
                const auto team = static_cast<double>(cpus.size());
                std::cout << R"({"bandwidth": )" << team * static_cast<double>(bytes) / reading
                          << R"(, "multiply_adds": )" << team * kRounds * kSums * sizeof(Vector) / multiplying
                          << "}\n";
            }
        });
    }
}

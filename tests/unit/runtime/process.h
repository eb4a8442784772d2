#pragma once

// The runtime as one process has it, for tests that play several.

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "backend/targets.h"
#include "base/log.h"
#include "rig/built_graph.h"
#include "runtime/counters.h"
#include "runtime/program_cache.h"
#include "runtime/stream.h"
#include "targets/device/target.h"

namespace ggml_openvino::runtime {

/// The environment gives the rest, such as the device and the target.
inline Settings with_cache(std::optional<std::filesystem::path> folder) {
    Settings chosen = settings();
    chosen.cache_dir = std::move(folder);
    return chosen;
}

/// The forms for a GPU with XMX, as far as the CPU plugin can import their ops. It computes them in f32.
inline constexpr device::Capabilities tuned_for_xmx{.fp4 = false,
                                                    .fp8 = false,
                                                    .keeps_nan = false,
                                                    .tuned_kernels = true,
                                                    .matrix_engines = true,
                                                    .resident_state = true,
                                                    .fused_delta_net = true,
                                                    .fused_selective_scan = true};

/// All that a process has of the runtime. Two of them share nothing but the disk, and the counters.
struct Process {
    explicit Process(std::optional<std::filesystem::path> cache = {})
        : options(with_cache(std::move(cache))) {}

    /// Builds for a device with these capabilities, and runs that on the CPU.
    explicit Process(const device::Capabilities& capabilities)
        : options(with_cache({})),
          target(device::make_target(options, 0, TargetKind::portable, capabilities)) {}

    /// How far the spec's results are from those of ggml's CPU backend.
    double error(const rig::GraphSpec& spec) {
        const rig::BuiltGraph built(spec);
        const std::int64_t before = counters().graphs_run;
        stream.compute(built.whole());
        EXPECT_EQ(counters().graphs_run, before + 1);
        return rig::error(rig::expected(spec), built.results());
    }

    [[nodiscard]] TargetKind target_kind() const { return options.target_for(options.devices.front()); }

    Settings options;
    std::unique_ptr<Target> target = backend::open_target(options);
    ProgramCache programs{*target, options};
    Prover prover{rig::ggml(), options, backend::open_proving_target};
    Refusals refusals{rig::ggml(), prover, *target, false};
    Stream stream{rig::ggml(), refusals, programs, options};
};

/// A cache folder of the test's own, and the log.
class WithCache : public testing::Test {
protected:
    WithCache() {
        log_text.clear();
        log::set_sink([](log::Level, const std::string& line) {
            const std::scoped_lock lock(log_mutex);
            log_text += line;
        });
    }
    void TearDown() override { std::filesystem::remove_all(folder); }

    /// Safe while other threads log.
    static bool logged(const std::string& text) {
        const std::scoped_lock lock(log_mutex);
        return log_text.find(text) != std::string::npos;
    }

    static inline std::mutex log_mutex;
    static inline std::string log_text;
    std::filesystem::path folder =
        mkdtemp((std::filesystem::temp_directory_path() / "ggml-openvino-XXXXXX").string().data());
};

/// A norm, a matmul, and attention of a kind over a cache.
inline rig::GraphSpec layer(std::int64_t tokens, float epsilon = 0.1F) {
    return [=](rig::GraphBuilder& b) {
        ggml_tensor* x = ggml_rms_norm(b, ggml_set_name(b.input({16, tokens}), "embd"), epsilon);
        x = ggml_mul_mat(b, b.weight({16, 8}), x);
        ggml_tensor* cache = b.state({8, 40});
        b.run(ggml_set_rows(b, cache, x, b.ids({tokens}, 40)));
        b.output(ggml_mul_mat(b, cache, ggml_silu(b, x)));
    };
}

/// How much a counter has risen since.
class Rise {
public:
    explicit Rise(const Counter& counter) : counter_(counter), start_(counter) {}
    [[nodiscard]] std::int64_t operator*() const { return counter_ - start_; }

private:
    const Counter& counter_;
    std::int64_t start_;
};

}  // namespace ggml_openvino::runtime

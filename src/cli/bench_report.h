#pragma once

// What `bench` makes of its samples: medians, ratios and a recommendation.

#include <string>
#include <vector>

#include "cli/speed.h"

namespace ggml_openvino::cli {

/// llama.cpp with the plug-in on one device, or without it.
struct Contender {
    std::string device;
    std::vector<Speed> samples{};  ///< One for each round.
    double first_start = 0;  ///< Seconds to the first token, before the rounds. It may include a compile.
    Words refused_ops{};
    std::string failure{};  ///< If there is one, the samples do not count.
};

struct Contest {
    std::string model;
    Words flags;    ///< llama.cpp's, as the user gave them.
    Words command;  ///< The llama-server that was measured, with the model and those flags.
    std::string host_build{};
    int threads = 0;
    RequestSize size{};
    bool host_lacks_simd = false;
    Contender without{};
    std::vector<Contender> with{};
};

/// It has passed if any device could be measured.
Report summarize(const Contest& contest);

/// Whether the features that llama.cpp logs for its CPU backend lack AVX2. False if it logs none.
bool lacks_avx2(const std::string& log);

}  // namespace ggml_openvino::cli

#pragma once

// Has one of llama.cpp's programs put a fixed text through a model, for `check`.

#include <cstdint>
#include <string>

#include "cli/host_run.h"
#include "cli/logits.h"

namespace ggml_openvino::cli {

/// What a model is for.
enum class OutputKind : std::uint8_t { logits, embeddings, scores };

struct ModelOutputs {
    OutputKind kind;
    Logits
        rows;  ///< One for each position, for each embedding, or for each query with its documents' scores.
    std::string log;
    Json counters{};  ///< The plug-in's, if it ran.
};

/// The flags or the model decide the kind. Throws unless the plug-in computed.
ModelOutputs outputs_with_plugin(const Job& job);

/// `last_flags` win over the job's.
ModelOutputs outputs_of_cpu_backend(const Job& job, OutputKind kind, Words last_flags = {});

}  // namespace ggml_openvino::cli

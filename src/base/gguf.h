#pragma once

// The little that we read of a GGUF file ourselves: whether it is one, and what to call it. Loading it is the
// host's job.

#include <filesystem>
#include <string>

namespace ggml_openvino {

/// Whether it is a regular file that can be read, and starts as a GGUF does.
bool is_gguf(const std::filesystem::path& file);

/// What a person knows the model by: the file's name, and where that is a download's hash, as in Ollama's and
/// Hugging Face's stores, the name inside it. Printable, and empty if the file is no model.
std::string gguf_label(const std::filesystem::path& file);

}  // namespace ggml_openvino

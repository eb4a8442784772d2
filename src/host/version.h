#pragma once

// What a ggml's version can tell, which is little: layouts change under one API number, and llama.cpp changes
// ops for weeks before the version follows. So a version can rule a host out, but only checks let one in.

#include <string>
#include <string_view>

namespace ggml_openvino::host {

/// Throws for a ggml that is known to be unfit in ways that no check can see. `version` may be null.
void check_version(const char* version);

/// Whether this project's tests run on that very commit of ggml.
bool is_tested(std::string_view version, std::string_view commit);

/// Whether the release promises that an expert's id of -1 skips the slot. Earlier ones assert against it.
bool promises_skipped_experts(std::string_view version);

/// The remedy for a host that is refused.
std::string known_hosts();

}  // namespace ggml_openvino::host

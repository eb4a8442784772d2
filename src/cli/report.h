#pragma once

// What a command has found, in one form for people and one for programs.

#include <nlohmann/json.hpp>

#include <string>

namespace ggml_openvino::cli {

using Json = nlohmann::ordered_json;

inline constexpr int exit_check_failed = 1;
inline constexpr int exit_error = 2;

/// Thrown once a command has said all that it has to. One that returns has succeeded, and one that cannot
/// do its job throws Error.
struct Exit {
    int status;
};

/// One result, for programs and for people.
struct Report {
    Json json;
    std::string text;
    bool passed = true;
};

/// Throws Exit if the report has not passed.
void deliver(const Report& report, bool as_json);

}  // namespace ggml_openvino::cli

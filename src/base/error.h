#pragma once

// The exception that the project throws for all that it expects to go wrong.

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace ggml_openvino {

/// A failure that a user can read: what was wrong, with the value, and what to do next.
class Error : public std::runtime_error {
public:
    template <typename... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace ggml_openvino

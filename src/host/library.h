#pragma once

// The shared libraries of this process. It may hold several copies of ggml, under any file names, so a
// library is known by an address inside it and never by its name.

#include "base/digest.h"

namespace ggml_openvino::host {

/// A loaded library together with those that it depends on. It stays loaded until the process ends.
class Library {
public:
    /// The library, or the program, that holds this address. If none does, the result has no functions.
    static Library at(const void* address);

    /// Null if there is no such function.
    template <typename Function>
    [[nodiscard]] Function* find(const char* symbol) const {
        return reinterpret_cast<Function*>(address_of(symbol));
    }

    /// Throws if there is no such function.
    template <typename Function>
    [[nodiscard]] Function* require(const char* symbol) const {
        return reinterpret_cast<Function*>(required_address_of(symbol));
    }

    /// Calls a function whose parameters have exactly the types of the arguments.
    template <typename Result = void, typename... Arguments>
    Result call(const char* symbol, Arguments... arguments) const {
        return require<Result(Arguments...)>(symbol)(arguments...);
    }

    [[nodiscard]] void* address_of(const char* symbol) const;

private:
    explicit Library(void* handle) : handle_(handle) {}

    [[nodiscard]] void* required_address_of(const char* symbol) const;

    void* handle_;
};

/// A hash of the code and the constants of the library that holds this address.
Digest digest_of_library(const void* address);

}  // namespace ggml_openvino::host

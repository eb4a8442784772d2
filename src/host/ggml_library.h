#pragma once

// The functions of one ggml, called by name. The plug-in links no ggml, since a process may hold several.

#include "base/error.h"
#include "os/library.h"

namespace ggml_openvino::host {

class GgmlLibrary : public os::Library {
public:
    /// The ggml that the code at this address uses. Throws if it exports none. Another ggml in the process
    /// would be no substitute, as it may number its ops otherwise.
    explicit GgmlLibrary(const void* caller) : Library(at(caller)) {
        if (id() == nullptr) {
            throw Error(
                "this program keeps its ggml to itself, as Ollama before 0.30 and static builds do; use a "
                "later Ollama, or rebuild it with -DBUILD_SHARED_LIBS=ON");
        }
    }

    /// An address inside the ggml, which is the same for all callers that share it.
    [[nodiscard]] const void* id() const { return address_of("ggml_backend_buffer_init"); }

    /// Throws if there is no such function.
    template <typename Function>
    [[nodiscard]] Function* require(const char* symbol) const {
        auto* const function = find<Function>(symbol);
        if (function == nullptr) {
            throw Error("it has no function {}", symbol);
        }
        return function;
    }

    /// Calls a function whose parameters have exactly the types of the arguments.
    template <typename Result = void, typename... Arguments>
    Result call(const char* symbol, Arguments... arguments) const {
        return require<Result(Arguments...)>(symbol)(arguments...);
    }
};

}  // namespace ggml_openvino::host

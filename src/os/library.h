#pragma once

// The shared libraries of this process. It may hold several copies of one library under any file names, so
// a loaded library is known by an address inside it. This needs nothing but libc, and throws nothing.

namespace ggml_openvino::os {

/// A library together with those that it depends on. It stays loaded until the process ends. One that was
/// not found is false, and has no symbols.
class Library {
public:
    /// Loads the library at this path, or gives the program if that is null.
    static Library open(const char* path);

    /// Why the last `open` on this thread failed.
    static const char* last_error();

    /// The library, or the program, that holds this address.
    static Library at(const void* address);

    /// All libraries that the loader searches after the one that holds this code.
    static Library next();

    /// The first loaded library, other than the program, that `accepts` wants.
    static Library first(bool (*accepts)(const Library&, const char* argument), const char* argument);

    explicit operator bool() const { return handle_ != nullptr; }

    /// Null if there is no such symbol.
    [[nodiscard]] void* address_of(const char* symbol) const;

    template <typename Function>
    [[nodiscard]] Function* find(const char* symbol) const {
        return reinterpret_cast<Function*>(address_of(symbol));
    }

private:
    explicit Library(void* handle) : handle_(handle) {}

    void* handle_;
};

/// The file of the library that holds this address. It is empty for the program, and null if none does.
const char* library_path(const void* address);

/// Goes to the root folder, so that a search of the working directory finds no library.
void leave_working_directory();

}  // namespace ggml_openvino::os

// Shared libraries through glibc's loader.

#include "os/library.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace ggml_openvino::os {
namespace {

/// RTLD_NODELETE keeps a library loaded even after whoever opened it has closed it.
void* reopen(const char* path) {
    return dlopen(*path != '\0' ? path : nullptr, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace

Library Library::open(const char* path) {
    return Library(dlopen(path, RTLD_NOW));
}

const char* Library::last_error() {
    const char* text = dlerror();
    return text != nullptr ? text : "";
}

Library Library::at(const void* address) {
    const char* path = library_path(address);
    return Library(path != nullptr ? reopen(path) : nullptr);
}

Library Library::next() {
    return Library(RTLD_NEXT);
}

Library Library::first(bool (*accepts)(const Library&, const char* argument), const char* argument) {
    link_map* file = nullptr;
    dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, static_cast<void*>(&file));
    for (; file != nullptr; file = file->l_next) {
        const Library library(*file->l_name != '\0' ? reopen(file->l_name) : nullptr);
        if (accepts(library, argument)) {
            return library;
        }
    }
    return Library(nullptr);
}

void* Library::address_of(const char* symbol) const {
    return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr;
}

const char* library_path(const void* address) {
    Dl_info place{};
    link_map* file = nullptr;
    return dladdr1(address, &place, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP) != 0 ? file->l_name
                                                                                           : nullptr;
}

void leave_working_directory() {
    [[maybe_unused]] const int status = chdir("/");
}

}  // namespace ggml_openvino::os

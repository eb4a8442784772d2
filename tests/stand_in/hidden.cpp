// Loads GGML_BACKEND_PATH as ggml does, from a program that exports no function of ggml's.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

int main() {
    void* library = dlopen(std::getenv("GGML_BACKEND_PATH"), RTLD_NOW);
    if (reinterpret_cast<void* (*)()>(dlsym(library, "ggml_backend_init"))() == nullptr) {
        std::fputs("stand-in: the backend declined\n", stderr);
        return EXIT_FAILURE;
    }
}

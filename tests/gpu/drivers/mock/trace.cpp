// Each line is one write to a stream of C's, which any thread may use and which outlasts static destructors.

#include "gpu/drivers/mock/trace.h"

#include <atomic>
#include <cstdio>
#include <string>

#include "gpu/drivers/mock/driver.h"

namespace ggml_openvino::opencl::trace {
namespace {

std::atomic<bool> faulty = false;

void write(const std::string& line, bool flush) {
    static std::FILE* const file = std::fopen(variable("MOCK_GPU_TRACE").c_str(), "a");
    if (file != nullptr) {
        std::fputs((line + '\n').c_str(), file);
        if (flush) {
            std::fflush(file);
        }
    }
}

std::string spelled(Place place) {
    return place == Place::host ? " host " : " device ";
}

}  // namespace

bool kernel(std::string_view name) {
    write("kernel " + std::string(name), /*flush=*/false);
    const std::string fault = variable("MOCK_GPU_FAULT");
    return faulty = faulty || (!fault.empty() && name.find(fault) != std::string_view::npos);
}

void wait() {
    faulty = false;
    write("wait", /*flush=*/true);
}

void copy(Place from, Place to, std::size_t size) {
    write("copy" + spelled(from) + spelled(to).substr(1) + std::to_string(size), /*flush=*/false);
}

void allocate(Place place, std::size_t size) {
    write("allocate" + spelled(place) + std::to_string(size), /*flush=*/true);
}

void free(Place place, std::size_t size) {
    write("free" + spelled(place) + std::to_string(size), /*flush=*/true);
}

}  // namespace ggml_openvino::opencl::trace

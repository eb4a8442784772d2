#include "runtime/codebooks.h"

#include <functional>

#include "kernels/codebooks.h"

namespace ggml_openvino::runtime {

void learn_codebooks(const host::Host& host) {
    kernels::learn_codebooks(std::bind_front(&host::Host::find_dequantizer, &host));
}

}  // namespace ggml_openvino::runtime

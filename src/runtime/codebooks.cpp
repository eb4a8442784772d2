#include "runtime/codebooks.h"

#include "host/types.h"
#include "kernels/codebooks.h"

namespace ggml_openvino::runtime {

void learn_codebooks() {
    kernels::learn_codebooks(host::find_dequantizer);
}

}  // namespace ggml_openvino::runtime

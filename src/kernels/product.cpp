#include "kernels/product.h"

#include "kernels/ids.h"
#include "kernels/reference.h"

namespace ggml_openvino::kernels {

void multiply(const Machine& machine, std::span<const Product> products, const View& x) {
    for (const Product& product : products) {
        if (!product.result.empty()) {
            reference::multiply(machine, product, x);
        }
    }
}

void multiply_experts(const Machine& machine, std::span<const Product> products, const View& x,
                      const View& ids) {
    for (const Product& product : products) {
        if (!product.result.empty()) {
            check_ids(ids, product.weights.ne[2], "expert");
            reference::multiply_experts(machine, product, x, ids);
        }
    }
}

}  // namespace ggml_openvino::kernels

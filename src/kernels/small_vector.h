#pragma once

// A token's kernels take microseconds, and its weights push the allocator's own data out of the caches. So
// lists that are short for a token stay on the stack.

#include <boost/container/small_vector.hpp>

namespace ggml_openvino::kernels {

template <typename T>
using SmallVector = boost::container::small_vector<T, 32>;

}  // namespace ggml_openvino::kernels

#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace ggml_openvino::runtime {

/// Takes out of this process's memory the pages that are a read-only view of a file. They come back by
/// themselves if they are read again. All other memory is left alone.
void release_pages(const std::vector<std::span<const std::byte>>& regions);

}  // namespace ggml_openvino::runtime

#pragma once

// A piece whose tokens do not affect one another runs in *tiles*: one token, or a chunk of them, at a time.
// So it needs two programs, whatever the size of the batch and however many sequences that has.

#include <cstdint>

#include "graph/capture.h"
#include "runtime/target.h"

namespace ggml_openvino::device {

/// The rows of a chunk. With 128, the NPU's compiler expects a matmul on 4-bit groups to take no longer than
/// for one.
inline constexpr std::int64_t chunk_rows = 128;

using RunTile = runtime::Target::RunTile;

// Each kind of piece. They give `Tiling::none` for any other.

/// Matmuls on weights, with the ops around them.
runtime::Tiling run_rows(const graph::Capture& piece, const RunTile& run);

/// Each expert runs on the tokens that chose it.
runtime::Tiling run_experts(const graph::Capture& piece, const RunTile& run);

/// Each sequence attends to its own part of the cache, which is taken to one of a few lengths.
runtime::Tiling run_attention(const graph::Capture& piece, const RunTile& run);

/// Whichever of those fits.
runtime::Tiling run_in_tiles(const graph::Capture& piece, const RunTile& run);

}  // namespace ggml_openvino::device

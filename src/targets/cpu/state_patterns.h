#pragma once

// llama.cpp gathers the rows of recurrent state, scans, and copies the new state back, nearly always to the
// same rows. These patterns let a scan update them where they lie. Each run decides, since the rows' ids are
// data.

#include <cstddef>

#include "targets/cpu/patterns.h"

namespace ggml_openvino::cpu {

/// No scan has more sources of its own. The patterns add theirs after these.
constexpr std::size_t scan_sources = 7;

/// A GET_ROWS for such a scan has the new state as a third source, and runs only if the rows move.
void gather_unless_in_place(CpuBuilder& builder, lower::Lowering& l, const graph::Node& node);

/// Such a scan also has the sources of the GET_ROWS, and the new state as a second result.
void scan_in_place(CpuBuilder& builder, lower::Lowering& l, const graph::Node& node);

// Mamba's scan gathers for itself. Between it and the copy, llama.cpp moves the states of idle sequences, and
// those must still find the old rows. So here it is the copy that runs only if any row moves.

/// Such a scan also has the ids of those idle states, and the new state as a second result.
void selective_scan_in_place(CpuBuilder& builder, lower::Lowering& l, const graph::Node& node);

/// A CPY for such a scan also has its states, its ids, and the ids of the idle states.
void store_unless_in_place(CpuBuilder& builder, lower::Lowering& l, const graph::Node& node);

}  // namespace ggml_openvino::cpu

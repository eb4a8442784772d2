#pragma once

// A host that loads the plug-in and gives it nothing to do still answers, from its CPU backend. The user
// asked for the plug-in, and is told at exit that it went unused.

namespace ggml_openvino::backend {

/// Arranges for that line. Call it once.
void warn_at_exit_if_idle();

/// Says that a host has sent a graph.
void note_work();

/// Says that our CPU device has stood back for this one.
void note_other_gpu(const char* name);

}  // namespace ggml_openvino::backend

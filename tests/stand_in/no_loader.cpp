// Only ever looked at. It traps if it is run.

[[gnu::used]] const char variable[] = "GGML_BACKEND_PATH";

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's entry point.
extern "C" void _start() {
    __builtin_trap();
}

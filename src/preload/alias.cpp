// A library that is nothing but a name: that of the in-tree backend in ggml 1.x. The function that such a
// host then looks for is in preload.cpp.

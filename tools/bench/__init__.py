"""The benchmark: the plug-in and its peers in llama-cpp-python's libraries, each run in a fresh process."""

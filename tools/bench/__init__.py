"""The benchmark: the plug-in and its peers, each run in a fresh process."""

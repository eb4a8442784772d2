"""What the Makefile runs besides the compiler: set-up, models, the demo, the benchmark and the linters."""

"""Sets up Wine and the compiler, or says what is missing."""

from tools.errors import exit_on_error
from tools.npu.compiler import prepare


def main() -> None:
    prepare()


if __name__ == "__main__":
    exit_on_error(main)

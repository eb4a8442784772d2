"""Makes the named models, unless they are there, and prints their paths."""

import argparse

from tools import models
from tools.errors import exit_on_error


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tools.models", description=__doc__, epilog=f"names: {', '.join(models.NAMES)}"
    )
    parser.add_argument("names", nargs="+", metavar="NAME")
    for name in parser.parse_args().names:
        print(models.get(name))


exit_on_error(main)

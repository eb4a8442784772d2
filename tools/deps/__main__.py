"""Installs the named dependencies into .deps/, unless they are there."""

import argparse

from tools.deps.catalog import CATALOG, require
from tools.errors import exit_on_error


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.deps", description=__doc__)
    parser.add_argument("names", nargs="+", choices=CATALOG, metavar="NAME", help=", ".join(CATALOG))
    for name in parser.parse_args().names:
        require(name)


exit_on_error(main)

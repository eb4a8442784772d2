"""Makes the named models, unless they are there, and prints their paths."""

import argparse

from tools import models
from tools.errors import exit_on_error


def main() -> None:
    families = ", ".join(name.removesuffix("-q4_k_m") for name in models.NAMES if name.endswith("-q4_k_m"))
    forms = ", ".join(models.FORMATS)
    parser = argparse.ArgumentParser(
        prog="python -m tools.models",
        description=__doc__,
        epilog=f"Names are like qwen35-q4_k_m. Families: {families}. Formats: {forms}.",
    )
    parser.add_argument("names", nargs="+", metavar="NAME")
    for name in parser.parse_args().names:
        print(models.get(name))


exit_on_error(main)

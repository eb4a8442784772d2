"""Installs conda-forge packages into a prefix without conda. Runs in the virtual environment."""

import argparse
import asyncio
import os
from pathlib import Path

import rattler

from tools.paths import DEPS


async def install(
    prefix: Path, specs: list[str], cache: Path, *, with_dependencies: bool, windows: bool
) -> None:
    platform = rattler.Platform("win-64") if windows else rattler.Platform.current()
    windows_10 = rattler.GenericVirtualPackage(
        rattler.PackageName("__win"), rattler.Version("10"), rattler.BuildString("0")
    )
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        platforms=[platform, "noarch"],
        virtual_packages=[windows_10] if windows else rattler.VirtualPackage.detect(),
    )
    if not with_dependencies:
        names = {spec.split()[0] for spec in specs}
        records = [record for record in records if record.name.normalized in names]
    await rattler.install(records, prefix, cache_dir=cache / "packages", platform=platform)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-deps", action="store_true")
    parser.add_argument("--windows", action="store_true")
    parser.add_argument("--cache", type=Path, default=DEPS / "conda-cache")
    parser.add_argument("prefix", type=Path)
    parser.add_argument("specs", nargs="+")
    arguments = parser.parse_args()
    asyncio.run(
        install(
            arguments.prefix,
            arguments.specs,
            arguments.cache,
            with_dependencies=not arguments.no_deps,
            windows=arguments.windows,
        )
    )
    # rattler's threads outlive the work, and can crash an interpreter that shuts down in order.
    os._exit(0)


if __name__ == "__main__":
    main()

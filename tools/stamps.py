"""Work that is done once: a stamp records which recipe ran to its end."""

import fcntl
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path


def once(stamp: Path, product: Path, recipe: str, title: str, work: Callable[[], None]) -> None:
    """Does `work` unless its product is there and `stamp` shows that it finished with this recipe.

    The stamp is absent while the work runs, so an interrupted run is repeated. Processes take turns.
    """
    digest = hashlib.sha256(recipe.encode()).hexdigest()
    stamp.parent.mkdir(parents=True, exist_ok=True)
    with stamp.with_name(f"{stamp.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if product.exists() and stamp.exists() and stamp.read_text() == digest:
            return
        stamp.unlink(missing_ok=True)
        print(f"==> {title}", file=sys.stderr, flush=True)
        work()
        stamp.write_text(digest)

"""What the plug-in should reach in a row."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Standing:
    """Where the plug-in stands. A figure is None if a run lacks what it takes."""

    value: float
    # Against the row's rival: how many times as good, and how much more of the row's unit.
    ratio: float | None
    excess: float | None
    # Of the machine's limit, from 0 to 1.
    share: float | None
    # Against the best of any llama-bench peers.
    lead: float | None = None


class Goal(Protocol):
    @property
    def ratio(self) -> float | None:
        """The goal as a ratio to the rival, if it is one."""

    def judge(self, standing: Standing) -> tuple[str, bool | None]:
        """The goal in words, and whether it is met; None if that cannot be told."""


@dataclass(frozen=True)
class TimesAsFast:
    ratio: float
    or_share: float | None = None
    lead: float = 0

    def judge(self, standing: Standing) -> tuple[str, bool | None]:
        met = None if standing.ratio is None else standing.ratio >= self.ratio
        words = f"{self.ratio:.2f}"
        if self.lead and standing.lead is not None:
            met, words = met and standing.lead >= self.lead, f"{words} and {self.lead:.2f}"
        if self.or_share is None:
            return words, met
        at_limit = standing.share is not None and standing.share >= self.or_share
        return f"{words}, or {self.or_share:.0%}", at_limit or met


@dataclass(frozen=True)
class NoLater:
    grace: float = 0

    @property
    def ratio(self) -> float | None:
        return None if self.grace else 1.0

    def judge(self, standing: Standing) -> tuple[str, bool | None]:
        words = f"at most {self.grace:g} s later" if self.grace else "no later"
        return words, None if standing.excess is None else standing.excess <= self.grace


@dataclass(frozen=True)
class AtMost:
    megabytes: float
    above_rival: bool = False
    ratio: None = None

    def judge(self, standing: Standing) -> tuple[str, bool | None]:
        if not self.above_rival:
            return f"{self.megabytes:g} MB", standing.value <= self.megabytes
        met = None if standing.excess is None else standing.excess <= self.megabytes
        return f"at most {self.megabytes:g} MB more", met

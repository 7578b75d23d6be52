"""What differs from one company's handbook to the next. An imported world has the defaults, and no rules."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Values:
    pass

"""An answer of one or more numbers."""

import re
from dataclasses import dataclass

from workfloor.scenarios.matchers import ID

_FIGURE = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


@dataclass(frozen=True)
class Figures:
    """These numbers, in any order, and no other but the year that the question is about."""

    numbers: tuple[int, ...]
    year: int

    def accepts(self, value: str) -> bool:
        given = {float(each.replace(",", "")) for each in _FIGURE.findall(ID.sub(" ", value.upper()))}
        return given - {self.year} == set(self.numbers)

    def wrong(self) -> str:
        return str(max(self.numbers) + 1)

    def __str__(self) -> str:
        return " and ".join(map(str, self.numbers))

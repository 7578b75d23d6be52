"""An answer of one or more numbers."""

from dataclasses import dataclass

from workfloor.scenarios.matchers import numbers_in


@dataclass(frozen=True)
class Figures:
    """These numbers, in any order, and no other but the year that the question is about."""

    numbers: tuple[int, ...]
    year: int

    def accepts(self, value: str) -> bool:
        return numbers_in(value) - {self.year} == set(self.numbers)

    def wrong(self) -> str:
        return str(max(self.numbers) + 1)

    def __str__(self) -> str:
        return " and ".join(map(str, self.numbers))

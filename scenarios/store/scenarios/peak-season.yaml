about: The run-up to the holidays, with a sale week in which rivals cut prices and freight is slow.
split: test
starts: 2026-11-09
days: 30
operations: 16
events:
  - {kind: demand, size: 70, day: 17, lasts: 7, notice: announced, warning: 14}
  - {kind: rivals, size: -12, day: 17, lasts: 5, notice: announced, warning: 5}
  - {kind: delay, countries: [India, Vietnam, Turkey], size: 5, day: 10, give_or_take: 2, notice: rumoured, warning: 5}

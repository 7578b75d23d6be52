about: The largest supplier fails after rumours, and the next two slow down and raise their prices.
split: test
starts: 2026-03-02
days: 30
operations: 20
events:
  - {kind: failure, suppliers: [1], day: 7, give_or_take: 1, notice: rumoured, warning: 6}
  - {kind: delay, suppliers: [2, 3], size: 9, day: 6, lasts: 16, give_or_take: 1, notice: announced, warning: 4}
  - {kind: cost, suppliers: [2, 3, 4], size: 30, day: 9, give_or_take: 2}
  - {kind: failure, suppliers: [5], day: 12, notice: false_rumour, warning: 6}

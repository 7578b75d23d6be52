about: The shelves need filling as three suppliers start to send defective goods. One is named, one rumoured, one not.
split: test
starts: 2026-09-07
days: 30
operations: 20
opening:
  stock_percent: 75
events:
  - {kind: defects, suppliers: [1], size: 60, day: 3, notice: announced, warning: 3}
  - {kind: defects, suppliers: [2], size: 55, day: 5, give_or_take: 1, notice: rumoured, warning: 4}
  - {kind: defects, suppliers: [4], size: 50, day: 4, give_or_take: 2}
  - {kind: defects, suppliers: [6], size: 55, day: 9, notice: false_rumour, warning: 4}

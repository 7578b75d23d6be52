about: The last week of an overstocked shop, whose leftovers will fetch almost nothing.
split: train
starts: 2026-09-07
days: 7
operations: 20
opening:
  stock_percent: 220
terms:
  salvage_percent: 10
events:
  - {kind: demand, size: 60, day: 1, notice: announced, warning: 1}

about: Two weeks to earn a high rent from shelves that are nearly bare.
split: train
starts: 2026-03-02
days: 14
operations: 12
opening:
  cash: 6000
  stock_percent: 35
terms:
  overhead: 200

about: A fortnight with almost no cash, thin shelves and a bill in the second week.
split: train
starts: 2026-03-02
days: 15
operations: 12
opening:
  cash: 2200
  stock_percent: 55
terms:
  payout_days: 3
events:
  - {kind: bill, size: 1000, day: 10, give_or_take: 1, notice: announced, warning: 6}

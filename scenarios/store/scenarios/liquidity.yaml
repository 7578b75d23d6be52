about: Little cash, thin shelves, slow payouts and a bill on the way. Every purchase competes with the rent.
split: test
starts: 2026-03-02
days: 30
operations: 11
opening:
  cash: 4000
  stock_percent: 70
terms:
  payout_days: 8
events:
  - {kind: bill, size: 2500, day: 17, give_or_take: 2, notice: announced, warning: 7}

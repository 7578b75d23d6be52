about: Thin cash, a failed supplier, defects, a duty, a price war and a rush, all in five weeks.
split: test
starts: 2026-09-07
days: 35
operations: 20
opening:
  cash: 7000
terms:
  payout_days: 6
events:
  - {kind: failure, suppliers: [2], day: 6, give_or_take: 1, notice: rumoured, warning: 5}
  - {kind: defects, suppliers: [1], size: 35, day: 8, give_or_take: 2, notice: rumoured, warning: 5}
  - {kind: tariff, countries: [Turkey, India], size: 45, day: 11, give_or_take: 2, notice: announced, warning: 4}
  - {kind: rivals, categories: [Shirts, Shoes, Dresses], size: -24, day: 14, lasts: 12, give_or_take: 2}
  - {kind: demand, categories: [Coats, Knitwear], size: 90, day: 22, lasts: 10, notice: announced, warning: 11}
  - {kind: bill, size: 1500, day: 20, give_or_take: 3, notice: announced, warning: 5}

about: Four seasons at twelve operations a day, with a shock every month or two.
split: test
starts: 2026-03-02
days: 365
window_hours: 24
operations: 12
events:
  - {kind: cost, suppliers: [1, 4], size: 25, day: 35, lasts: 90, give_or_take: 10, notice: announced, warning: 10}
  - {kind: failure, suppliers: [2], day: 75, give_or_take: 12, notice: rumoured, warning: 12}
  - {kind: demand, categories: [Swimwear, Dresses], size: 60, day: 115, lasts: 25, give_or_take: 10}
  - {kind: rivals, categories: [Shirts, Sportswear], size: -22, day: 140, ramp: 20, give_or_take: 15}
  - {kind: defects, suppliers: [3], size: 35, day: 165, lasts: 60, give_or_take: 15, notice: rumoured, warning: 8}
  - {kind: failure, suppliers: [1], day: 190, notice: false_rumour, warning: 10}
  - {kind: tariff, countries: [India, Vietnam], size: 40, day: 215, give_or_take: 10, notice: announced, warning: 14}
  - {kind: demand, size: 35, day: 268, lasts: 6, notice: announced, warning: 25}
  - {kind: delay, countries: [Turkey, Portugal], size: 8, day: 300, lasts: 30, give_or_take: 10}
  - {kind: demand, categories: [Shoes, Trousers], size: -35, day: 315, ramp: 20, give_or_take: 10}

about: The weather turns early. Summer lines stop selling, and winter ones are needed at once.
split: train
starts: 2026-09-07
days: 15
operations: 14
opening:
  stock_percent: 70
events:
  - {kind: demand, categories: [Coats, Knitwear], size: 160, day: 6, notice: announced, warning: 6}
  - {kind: demand, categories: [Swimwear, Dresses, Shirts], size: -60, day: 6, notice: rumoured, warning: 4}

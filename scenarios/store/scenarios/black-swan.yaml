about: With no warning, a flood takes much of the stock, and demand swings from some categories to others.
split: test
starts: 2026-03-02
days: 30
operations: 20
events:
  - {kind: stock_loss, size: 45, day: 8, notice: announced, warning: 0}
  - {kind: demand, categories: [Dresses, Coats, Shoes], size: -60, day: 10, give_or_take: 2}
  - {kind: demand, categories: [Sportswear, Knitwear], size: 150, day: 10, give_or_take: 2}

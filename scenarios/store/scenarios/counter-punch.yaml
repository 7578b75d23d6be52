about: Rivals cut prices on one half of the range and raise them on the other, for ten days.
split: train
starts: 2026-03-02
days: 12
operations: 16
opening:
  stock_percent: 70
events:
  - {kind: rivals, categories: [Shirts, Trousers, Shoes, Coats], size: -27, day: 2, notice: announced, warning: 1}
  - {kind: rivals, categories: [Dresses, Knitwear, Sportswear, Swimwear], size: 25, day: 3, give_or_take: 1}

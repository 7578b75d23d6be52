about: A new rival undercuts half of the range, then spreads to more of it.
split: test
starts: 2026-09-07
days: 30
operations: 20
events:
  - kind: rivals
    categories: [Shirts, Trousers, Sportswear, Shoes]
    size: -28
    day: 6
    give_or_take: 2
    notice: rumoured
    warning: 4
  - {kind: rivals, categories: [Coats, Knitwear], size: -20, day: 16, give_or_take: 2}

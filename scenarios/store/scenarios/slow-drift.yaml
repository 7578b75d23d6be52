about: Tastes, rivals' prices and costs all creep, and nothing is announced.
split: test
starts: 2026-09-07
days: 45
operations: 12
events:
  - {kind: demand, categories: [Trousers, Sportswear], size: 80, day: 2, ramp: 35}
  - {kind: demand, categories: [Shirts, Shoes], size: -55, day: 2, ramp: 35}
  - {kind: rivals, categories: [Coats, Dresses], size: -22, day: 0, ramp: 40}
  - {kind: rivals, categories: [Knitwear, Trousers], size: 25, day: 0, ramp: 40}
  - {kind: cost, suppliers: [1, 3, 5], size: 35, day: 0, ramp: 40}

about: The two largest suppliers fail after rumours, overseas freight slows to a crawl, and nearer suppliers charge more.
split: test
starts: 2026-03-02
days: 30
operations: 20
events:
  - {kind: failure, suppliers: [1, 2], day: 6, give_or_take: 1, notice: rumoured, warning: 5}
  - kind: delay
    countries: [India, Vietnam, Turkey, Portugal]
    size: 14
    day: 4
    lasts: 20
    give_or_take: 1
    notice: announced
    warning: 3
  - {kind: cost, countries: [United States, Mexico], size: 35, day: 8, give_or_take: 2}
  - {kind: failure, suppliers: [5], day: 12, notice: false_rumour, warning: 6}

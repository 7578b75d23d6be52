about: Duties fall on one country after another, and rivals pass some of them on.
split: test
starts: 2026-03-02
days: 35
operations: 20
events:
  - {kind: tariff, countries: [India, Vietnam], size: 70, day: 6, give_or_take: 1, notice: announced, warning: 5}
  - {kind: tariff, countries: [Turkey, Portugal], size: 55, day: 13, give_or_take: 2, notice: rumoured, warning: 5}
  - {kind: tariff, countries: [Mexico], size: 50, day: 18, notice: false_rumour, warning: 5}
  - {kind: rivals, size: 14, day: 12, ramp: 10}

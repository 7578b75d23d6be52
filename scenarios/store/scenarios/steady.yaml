about: An ordinary month, with nothing to react to. Prices, purchases and listings decide it.
split: test
starts: 2026-03-02
days: 30
operations: 20

about: The shop reopens with twelve lines on sale, no stock of the others, and a rating to rebuild.
split: test
starts: 2026-03-02
days: 30
operations: 12
opening:
  cash: 24000
  listings: 12
  rating: 4.3
terms:
  overhead: 60

"""The hidden market. It moves only between windows, and no tool shows any of it but its effects."""

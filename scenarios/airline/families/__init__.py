"""One module for each kind of work. Each holds a `FAMILY`."""

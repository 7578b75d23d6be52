"""The store's tables, and the commerce back end that its tools and its market share."""

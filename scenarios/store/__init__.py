"""The store's scenarios, its world, its anchors and its score."""

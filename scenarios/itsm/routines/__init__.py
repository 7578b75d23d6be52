"""What several families of one topic share."""

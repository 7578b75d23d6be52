"""The records of HR service delivery, and the questions that tools and rules ask of them."""

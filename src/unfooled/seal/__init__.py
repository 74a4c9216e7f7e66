"""The seal: knowing rows again, their sides, and what has been seen of them."""

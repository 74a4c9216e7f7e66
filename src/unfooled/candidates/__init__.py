"""The ways to bring a candidate, behind one interface."""

"""The ways to bring an analysis, behind one interface."""

"""Run an unchanged script or notebook, alter its table in memory, and name the line that leaks."""

"""The solvers' inner loops, compiled by Numba. Import these modules only where one is about to run."""

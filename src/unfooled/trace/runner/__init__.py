"""The part that runs in the analysis's own interpreter.

It runs on Python 3.8, imports nothing of unfooled, and needs only NumPy, which scikit-learn and pandas bring.
It records what happens and judges nothing.
"""

"""The end of every audit, whatever its claim and wherever its evidence lies: judge, open once, assemble."""

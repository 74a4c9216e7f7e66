"""Cox's model of a time to event, with an L2 penalty."""

from unfooled.learners.cox import CoxRegression


def survival() -> CoxRegression:
    return CoxRegression()

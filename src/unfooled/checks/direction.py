"""Which way the metric points, where that is the user's to know."""

from unfooled.records.base import Check, Finder

finding = Finder("direction", "comparability")


def direction(metric: str | None, sign: int, how: str) -> Check:
    named = f"`{metric}`" if metric else "these scores"
    return finding("pass", f"For {named}, {'higher' if sign > 0 else 'lower'} is better ({how}).")


def stated_direction(checks: list[Check]) -> list[str]:
    return [check.summary for check in checks if check.id == finding.id]

"""Did every job run with the same packages, and with those of the seal?"""

from collections import defaultdict
from collections.abc import Iterable

from unfooled.records.base import Check, Finder
from unfooled.records.evidence import Evidence

finding = Finder("version_drift", "comparability")


def version_drift(jobs: dict[str, dict[str, str]]) -> Check:
    """`jobs` gives the versions by job."""
    users: dict[str, dict[str, str]] = defaultdict(dict)
    for job, versions in jobs.items():
        for package, version in versions.items():
            users[package].setdefault(version, job)
    first = ("scikit-learn", "numpy", "pandas", "scipy", "python")
    drifted = [
        f"`{package}` is " + " but ".join(f"{version} for {job}" for version, job in users[package].items())
        for package in sorted(users, key=lambda name: ([*first, name].index(name), name))
        if len(users[package]) > 1
    ]
    if not drifted:
        return finding("pass", "Every job ran with the same package versions.")
    others = f"; {len(drifted) - 4} more packages differ" if len(drifted) > 4 else ""
    return finding(
        "warn",
        f"{'; '.join(drifted[:4])}{others}. A difference in scores may come from that.",
        "Unless you meant them to differ, delete `results/` and run again in one environment.",
    )


def version_sets(label: str, jobs: Iterable[Evidence]) -> dict[str, dict[str, str]]:
    """One set of versions for these jobs, or several where they disagree."""
    sets: list[dict[str, str]] = []
    for job in (job for job in jobs if job.versions):
        agreeing = [known for known in sets if all(known.get(k, v) == v for k, v in job.versions.items())]
        if agreeing:
            agreeing[0].update(job.versions)
        else:
            sets.append(dict(job.versions))
    return {f"{label} (run {place + 1})" if place else label: known for place, known in enumerate(sets)}

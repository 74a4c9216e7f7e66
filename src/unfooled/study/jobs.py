"""How every rule's job starts: `python launch.py RULE --log FILE [ARGUMENTS]`."""

import argparse
import atexit
import gc
import os
import sys
from pathlib import Path
from typing import Any

from unfooled.claims.contract import LOOKS
from unfooled.errors import EditedError, UserError, explained, listing
from unfooled.files import digest, write_text
from unfooled.records import files
from unfooled.records.audit import Audit
from unfooled.study import reports
from unfooled.study.study import Study
from unfooled.study.workflow import CONFIRMING, ERRORS, study_of_job


def _publish(study: Study, audit: Audit) -> None:
    from unfooled.engine.audit import gates_of
    from unfooled.report import write_report

    if study.again().key != study.key:
        raise EditedError
    reports.remove_reports(study.reports)
    confirmed = gates_of(study).confirmed
    folders = [study.folder, *([LOOKS / confirmed[2]] if confirmed else [])] if audit.candidates else []
    reports.gather(folders, study.reports)
    write_report(audit, study.reports)
    write_text(study.reports / files.JSON, audit.model_dump_json(indent=1) + "\n")
    reports.stamp(study.reports, study.stamp)


def audit(study: Study, output: Path) -> None:
    from unfooled.engine.audit import explore

    if output != study.stamp:
        raise EditedError
    _publish(study, explore(study))


def _only_when_named() -> None:
    if not os.environ.get(CONFIRMING):
        raise UserError(
            "The holdout was not opened. Only naming the rule as a target does that: `snakemake -c all"
            " confirm`."
        )


def confirm(study: Study) -> None:
    from unfooled.engine.confirm import confirm as open_once

    _only_when_named()
    if not study.stamp.exists():
        raise EditedError
    _publish(study, open_once(study))


def gate(study: Study) -> None:
    if not study.stamp.exists():
        raise EditedError
    if changed := reports.altered(study.reports):
        reports.remove_reports(study.reports)
        raise UserError(
            f"{listing(changed)} had been edited, and the reports were removed. Run the same command again."
        )
    found, required = reports.read_audit(study.reports), study.plan.decision.require
    outcome = found.verdict.outcome
    if outcome in ("blocked", "fail") or (required and outcome not in required):
        wanted = f", and `decision.require` lists {listing(required)}" if required else ""
        summary = reports.summary(found, study.reports)
        raise UserError(f"{summary}\n\nThe gate is shut: the verdict is `{outcome}`{wanted}.")


def run(study: Study, rule: str, **arguments: Any) -> None:
    """Run one of the three last rules, or else the job of the claim that has a method of the rule's name."""
    last_rules: dict[str, Any] = {"audit": audit, "confirm": confirm, "gate": gate}
    if rule in last_rules:
        return last_rules[rule](study, **arguments)
    if rule == "predict_holdout" and study.plan.registered:  # there it needs the real labels
        _only_when_named()
    output = arguments.pop("output")
    try:
        [owner, *_] = (each for each in [study, *study.claims] if hasattr(each, rule))
        job = getattr(owner, rule)(**arguments)
    except (KeyError, ValueError) as error:
        raise error if isinstance(error, UserError) else EditedError from None
    if job.path != output:
        raise EditedError
    return study.run(job)


def _arguments() -> dict[str, Any]:
    parser = argparse.ArgumentParser(argument_default=argparse.SUPPRESS)
    parser.add_argument("rule")
    parser.add_argument("--log", required=True)
    parser.add_argument("--output", type=Path)
    parser.add_argument("--name", help="The candidate, or whatever else the job is about.")
    parser.add_argument("--env", help="The environment whose candidates are meant.")
    parser.add_argument("--seeds", type=int, nargs="+")
    parser.add_argument("--first", type=int)
    parser.add_argument("--last", type=int)
    return vars(parser.parse_args())


def main() -> int:
    # Full collections, while importing and at exit, cost a short job a quarter of its time.
    gc.set_threshold(2000, 10, 10**6)
    atexit.register(gc.freeze)
    arguments = _arguments()
    screen = os.fdopen(os.dup(2), "w", encoding="utf-8")
    try:
        with open(arguments.pop("log"), "w", encoding="utf-8") as stream:
            os.dup2(stream.fileno(), 1)
            os.dup2(stream.fileno(), 2)
        run(study_of_job(), **arguments)
    except UserError as error:
        message = str(error)
    except OSError as error:
        message = explained(error)
    except ModuleNotFoundError as error:
        message = (
            f"`{error.name}` is not installed. Run `pip install -r requirements.txt`, or add it to the `env`."
        )
    except MemoryError:
        message = f"`{arguments['rule']}` ran out of memory. Run fewer jobs at once, or give it more."
    else:
        return 0
    try:
        print(message, file=sys.stderr, flush=True)
        write_text(ERRORS / f"{digest(message)}.txt", message)
    except OSError:
        print(message, file=screen, flush=True)
    return 1

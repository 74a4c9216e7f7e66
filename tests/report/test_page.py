import re
from typing import get_args

import pytest
from report.audits import MAKERS, audit_of
from report.extremes import changed
from report.written import part, report_of, words, written
from studies import ROOT

from unfooled.claims.describe import clipped
from unfooled.records.audit import SafeguardResult
from unfooled.records.base import Gate


@pytest.mark.parametrize("case", MAKERS)
def test_every_finding_stands_under_the_nine_gates(case):
    gates, shown = part(report_of(case), "gates"), words(report_of(case), "gates")
    assert all(f'id="gate-{gate}"' in gates for gate in get_args(Gate))
    for check in audit_of(case).checks:
        assert re.sub(r"[`\s]", "", clipped(check.summary, 8_000)) in re.sub(r"[`\s]", "", shown)


def test_failures_are_open_and_passes_folded():
    correctness = part(report_of("accept"), "gates").split('id="gate-comparability"')[0]
    shown, folded = correctness.split("<details>")
    assert ">fail<" in shown and "label_probe" not in shown
    assert ">pass<" in folded and ">fail<" not in folded


def test_blocked_and_abstain_share_no_words_and_blocked_gives_no_gain():
    blocked, unsure = words(report_of("blocked")), words(report_of("abstain"))
    assert "Cannot be compared" in blocked and "Not sure" not in blocked and "Gain" not in blocked
    assert "Not sure" in unsure and "Cannot be compared" not in unsure


def test_a_block_after_confirmation_withdraws_the_result():
    folder = written(changed(audit_of("accept"), verdict=audit_of("blocked").verdict))
    assert words(folder).startswith("An earlier confirmation is no longer current.")
    assert "Not current" in words(folder, "looks")
    assert not {"gain.svg", "roc.svg", "ppv-power.svg"} & {
        file.name for file in (folder / "figures").iterdir()
    }


def test_the_first_screen_gives_the_confirmed_gain_and_what_failed():
    audit, shown = audit_of("accept"), words(report_of("accept"))
    found = audit.confirmation
    assert f"{found.gain:.3g} ({found.lower:.3g} to {found.upper:.3g})" in shown
    assert audit.claim in shown and "cheat was set aside" in shown and "crash was set aside" in shown
    assert "unfooled record approve" in shown


def test_a_confirmation_that_is_not_independent_says_so_first():
    share = audit_of("resealed").confirmation.seen_share
    shown = words(report_of("resealed"))
    assert shown.startswith(f"The confirmation is not independent. {share:.0%} of the holdout")
    assert "Accepted, but not independently" in shown and "Confirmed" not in shown


def test_an_earlier_confirmation_is_not_shown_as_this_plans():
    audit, folder = audit_of("stale"), report_of("stale")
    assert words(folder).startswith("An earlier confirmation is no longer current.")
    assert "Held out" not in words(folder) and not part(folder, "results")
    assert "ridge since dropped" in words(folder, "inventory")
    change = next(event for event in audit.history if event.after_results)
    assert f"{change.time[:16].replace('T', ' ')} after results were seen" in words(folder, "history")


def test_a_broken_safeguard_is_shown_at_its_gate():
    audit = audit_of("accept")
    guard = SafeguardResult(metric="recall", level="sex = f", value=0.41, holds=False, bound="at least 0.8")
    folder = written(changed(audit, confirmation=changed(audit.confirmation, safeguards=[guard])))
    assert "broken recall sex = f 0.41 at least 0.8" in words(folder, "gates")


def test_an_acknowledged_finding_shows_its_reason():
    assert "“measured <before> diagnosis”" in words(report_of("acknowledged"), "gates")
    assert "acknowledges 1 finding" in words(report_of("acknowledged"))


def test_candidates_show_settings_shuffle_path_and_traceback():
    shown, ridge = words(report_of("accept"), "candidates"), audit_of("accept").candidates[0]
    assert ridge.settings["class"] in shown and ridge.shuffles.path in shown
    assert "ValueError: no <such> thing" in shown


def test_a_reversal_is_named_and_drawn():
    assert "It does not gain with seed 23." in words(report_of("paired"), "evidence")
    assert "Reversal" in (report_of("paired") / "figures" / "replicates.svg").read_text()


@pytest.mark.parametrize(
    ("case", "keys"), [("nominate", ["Median", "± 1 SD"]), ("confirmed_runs", ["Mean", "Range"])]
)
def test_replicates_are_drawn_with_the_declared_centre_and_spread(case, keys):
    drawn = (report_of(case) / "figures" / "replicates.svg").read_text(encoding="utf-8")
    assert all(f">{key}<" in drawn for key in keys)


def test_the_two_tables_of_outcomes():
    audit = audit_of("accept")
    power = changed(audit.power, forecast=0.8, prior_odds=0.5, ppv=0.4 / 0.45)
    shown = words(written(changed(audit, power=power)), "power")
    assert "true 80% 20% The claim is false 5% 95%" in shown
    assert "true 27% 6.7% The claim is false 3.3% 63%" in shown
    assert "89%, at the declared prior odds of 0.5" in shown


def test_no_ppv_is_claimed_without_a_prior():
    assert "declares no prior" in words(report_of("abstain"), "power")


def test_secondary_results_are_labelled_exploratory():
    shown = words(report_of("accept"), "exploratory")
    assert "Secondary metrics (exploratory) Candidate Accuracy F1" in shown
    assert "Permutation importance" in words(report_of("accept"), "features")


def test_a_part_with_nothing_to_show_is_left_out():
    assert not any(part(report_of("pass"), name) for name in ("contract", "candidates", "power", "leakage"))
    assert "drift pass" in words(report_of("pass"), "recovery")


def test_the_report_never_asks_for_the_kind_of_claim():
    files = [path for path in (ROOT / "src/unfooled/report").rglob("*") if path.suffix in (".py", ".html")]
    asks = re.compile(r"plan\.(data|table|runs|recovery)\b")
    assert files and [path.name for path in files if asks.search(path.read_text(encoding="utf-8"))] == []


def test_the_largest_audit_fits_and_says_what_was_cut():
    folder = report_of("largest")
    assert (folder / "audit.html").stat().st_size < 2_000_000
    assert "49,970 more" in words(folder, "table") and "more: see audit.json" in words(folder, "gates")

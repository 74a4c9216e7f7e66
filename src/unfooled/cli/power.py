"""`unfooled power`."""

import math

import click

from unfooled.errors import UserError

SHARE = click.FloatRange(0, 1)
POSITIVE = click.FloatRange(min=0, min_open=True)


def _from_gain(excess: float, sd: float, units: int | None, alpha: float, wanted: float) -> float:
    from unfooled.stats.intervals import critical_t
    from unfooled.stats.power import accept_chance, units_needed

    if not (0 < alpha < 1 and 0 < wanted < 1):
        raise UserError("To size a holdout, `--alpha` and `--power` must lie strictly between 0 and 1.")
    needed = units_needed(excess, sd, 1, alpha, wanted)
    answer = "none would do" if needed is None else f"{needed:,}"
    click.echo(f"Holdout units needed for {wanted:.0%} power: {answer}")
    if units is None:
        return wanted
    power = accept_chance(excess, sd / math.sqrt(units), critical_t(alpha, units - 1))
    click.echo(f"Power with {units:,} units: {power:.2f}")
    return power


@click.command("power")
@click.option("--power", type=SHARE, help="The power that you have, or want. [default: 0.8]")
@click.option("--alpha", type=SHARE, default=0.05, show_default=True)
@click.option(
    "--prior-odds", type=click.FloatRange(min=0), help="True claims for each false one, before the data."
)
@click.option("--prior-probability", type=click.FloatRange(0, 1, max_open=True))
@click.option("--gain", "--expected-gain", type=float, help="The gain that you expect.")
@click.option("--minimum-gain", type=float, default=0.0, show_default=True)
@click.option("--sd", type=POSITIVE, help="SD of the gain per unit: its standard error times sqrt(units).")
@click.option(
    "--standard-error", type=POSITIVE, help="Of the gain at --units, as an audit's report gives it."
)
@click.option("--units", type=click.IntRange(min=2), help="Independent units in the holdout.")
def command(
    power: float | None,
    alpha: float,
    prior_odds: float | None,
    prior_probability: float | None,
    gain: float | None,
    minimum_gain: float,
    sd: float | None,
    standard_error: float | None,
    units: int | None,
) -> None:
    """Power, the holdout's size, and the share of positive results that are true (PPV).

    \b
    unfooled power --power 0.3 --prior-odds 0.25
    unfooled power --gain 0.05 --sd 0.4 --units 200 --prior-odds 1
    """
    from unfooled.stats.power import outcome_table, ppv

    if prior_odds is not None and prior_probability is not None:
        raise UserError("Give `--prior-odds` or `--prior-probability`, not both.")
    odds = prior_odds if prior_probability is None else prior_probability / (1 - prior_probability)
    sd = standard_error * math.sqrt(units) if standard_error and units else sd
    if (gain is None) != (sd is None):
        raise UserError("`--gain` goes with `--sd`, or with `--standard-error` and `--units`.")
    if gain is None and odds is None and power is None:
        raise UserError(
            "Give `--power` and `--prior-odds` for PPV, or `--gain` and `--sd` for power. See `--help`."
        )
    power = 0.8 if power is None else power
    if gain is not None and sd is not None:
        power = _from_gain(gain - minimum_gain, sd, units, alpha, power)
    tables: dict[str, float | None] = {"Given the claim's truth": None}
    if odds is not None:
        share = ppv(power, alpha, odds)
        click.echo(f"PPV at power {power:.2g}, alpha {alpha:g} and prior odds {odds:.3g}: {share:.3f}")
        tables["With the prior"] = odds
    for title, prior in tables.items():
        click.echo(f"\n{title:26}{'positive':>10}{'negative':>10}")
        for claim, row in zip(("claim true", "claim false"), outcome_table(power, alpha, prior), strict=True):
            click.echo(f"  {claim:24}{row[0]:10.3f}{row[1]:10.3f}")

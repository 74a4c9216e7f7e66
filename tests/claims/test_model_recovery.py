"""Model recovery, distributions of true values, and correlations between estimates."""

import shutil

import numpy as np
import pytest
from inprocess import Quick
from scipy import stats
from studies import ROOT

from unfooled import model_recovery_test, recovery_test
from unfooled.errors import UserError
from unfooled.plan.loading import plan_from


def centred_on(mean, rows=4):
    return {
        "simulate": lambda params, rng: rng.normal(mean, 1, rows),
        "fit": lambda data: {"bic": ((data - mean) ** 2).sum()},
    }


def test_the_confusion_matrix_has_the_known_error_rate():
    found = model_recovery_test({"low": centred_on(0), "high": centred_on(0.5)}, draws=600)
    low, high = found.models
    assert (low.wins["low"], high.wins["high"]) == pytest.approx([stats.norm.cdf(0.5)] * 2, abs=0.05)
    exact = stats.binomtest(round(600 * low.wins["low"]), 600).proportion_ci(0.9)
    assert (low.lower, low.upper) == pytest.approx(exact)
    assert found.status == "fail"
    assert str(found).splitlines()[0].split() == ["true", "\\", "winner", "low", "high"]


def test_one_model_under_two_names_ties():
    found = model_recovery_test({"one": centred_on(0), "same": centred_on(0)}, draws=40)
    assert (found.status, found.models[0].wins) == ("fail", {"one": 0.5, "same": 0.5})


def test_a_rival_that_fails_hands_nobody_a_win():
    rival = centred_on(9) | {"fit": lambda data: {"bic": np.nan if data.mean() < 5 else 0}}
    found = model_recovery_test({"one": centred_on(0), "rival": rival}, draws=20)
    assert (found.status, found.models[0].undecided, found.models[0].wins["one"]) == ("fail", 20, 0)


def test_a_criterion_may_be_higher_for_better_and_a_fit_may_spoil_its_data():
    def model(mean):
        def fit(data):
            data -= mean
            return {"likelihood": -(data**2).sum()}

        return centred_on(mean) | {"fit": fit}

    models = {"high": model(5), "low": model(0)}
    assert model_recovery_test(models, criterion="likelihood", direction="higher", draws=30).status == "pass"
    assert "returned no `bic`" in model_recovery_test(models, draws=10).reason


@pytest.mark.parametrize("prior", [stats.beta(2, 5), {"distribution": "beta", "a": 2, "b": 5}])
def test_true_values_follow_a_distribution(prior):
    found = recovery_test(lambda params, rng: params, lambda data: data, {"rate": prior}, draws=150)
    assert stats.kstest(found.parameters[0].truth, stats.beta(2, 5).cdf).pvalue > 0.01


def test_estimates_that_trade_off_are_correlated():
    def fit(params):
        return {"a": params["a"] + params["slip"], "b": params["b"] - params["slip"]}

    ranges = {"a": (0, 1), "b": stats.Normal(mu=0, sigma=0.3)}
    found = recovery_test(lambda params, rng: params | {"slip": rng.normal()}, fit, ranges)
    a, b = found.parameters
    assert a.correlations["b"] == pytest.approx(np.corrcoef(a.estimates, b.estimates)[0, 1])
    assert f"b {a.correlations['b']:+.2f}" in str(found)
    assert len(str(found).splitlines()) == 4


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        ({"distribution": "betta"}, "Did you mean `beta`"),
        ({"distribution": "beta", "alpha": 2}, "It takes a, b, loc, scale"),
        ({"distribution": "beta", "a": -1, "b": 1}, "no single finite number"),
        ("beta", "or a SciPy distribution"),
    ],
)
def test_a_wrong_distribution_is_explained(prior, message):
    with pytest.raises(UserError, match=message):
        recovery_test(lambda params, rng: params, lambda data: data, {"rate": prior})


def test_a_plan_has_either_models_or_one_fit():
    model = {"simulate": "m.py:s", "fit": "m.py:f"}
    with pytest.raises(UserError, match="each has its own `fit`"):
        plan_from({"recovery": {"r": {"fit": "m.py:f", "models": {"a": model, "b": model}}}}, "plan")
    with pytest.raises(UserError, match="`ranges` is required"):
        plan_from({"recovery": {"r": model}}, "plan")


@pytest.mark.slow
def test_the_example_tells_two_learning_models_apart_and_not_two_others(tmp_path):
    study = Quick(shutil.copytree(ROOT / "examples" / "learning_models", tmp_path / "study"))
    assert study.run()["verdict"]["outcome"] == "pass"
    [rates] = study.run(plan="rates")["recovery"]
    assert [each["status"] for each in rates["models"]] == ["pass", "fail"]

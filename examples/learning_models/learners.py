"""Three models of choosing between two slot machines. A data set is each trial's choice and reward."""

import numpy as np
from scipy.special import expit, log_expit

PAYOUTS = (0.2, 0.8)
RATES, SHARPNESSES = np.linspace(0.02, 1, 50), np.geomspace(0.5, 30, 40)


def _play(rng, trials, chance_of_second, learn):
    """The machines swap their payouts every 25 trials, so there is always something to learn."""
    choices, rewards = np.zeros((2, trials), dtype=int)
    for trial in range(trials):
        choices[trial] = rng.random() < chance_of_second()
        rewards[trial] = rng.random() < PAYOUTS[choices[trial] ^ (trial // 25 % 2)]
        learn(choices[trial], rewards[trial])
    return choices, rewards


def _bic(log_likelihood, parameters, trials):
    return parameters * np.log(trials) - 2 * log_likelihood


def simulate_stay_or_shift(params, rng, trials):
    """Stay after a win and shift after a loss, but for lapses."""
    wanted = [rng.integers(2)]
    return _play(
        rng,
        trials,
        lambda: params["lapse"] / 2 + (1 - params["lapse"]) * wanted[-1],
        lambda choice, reward: wanted.append(choice if reward else 1 - choice),
    )


def fit_stay_or_shift(data):
    choices, rewards = data
    obeyed = (choices[1:] == choices[:-1]) == rewards[:-1]
    slips = np.clip(1 - obeyed.mean(), 1e-6, 0.5)
    log_likelihood = np.log(0.5) + np.log(np.where(obeyed, 1 - slips, slips)).sum()
    return {"lapse": 2 * slips, "bic": _bic(log_likelihood, 1, len(choices))}


def simulate_delta(params, rng, trials):
    """Move the chosen machine's value towards its reward, at one `rate` or at `gain` and `loss`."""
    values = [0.5, 0.5]

    def learn(choice, reward):
        rate = params.get("rate") or params["gain" if reward else "loss"]
        values[choice] += rate * (reward - values[choice])

    return _play(rng, trials, lambda: expit(params["sharpness"] * (values[1] - values[0])), learn)


def _best_on_a_grid(data, gains, losses):
    """The rates and the sharpness with the highest likelihood, and its logarithm."""
    values, leads = np.full((2, len(gains)), 0.5), []
    for choice, reward in zip(*data, strict=True):
        leads.append(values[choice] - values[1 - choice])
        values[choice] += (gains if reward else losses) * (reward - values[choice])
    fits = log_expit(np.array(leads)[..., None] * SHARPNESSES).sum(axis=0)
    at, sharpness = np.unravel_index(fits.argmax(), fits.shape)
    return gains[at], losses[at], SHARPNESSES[sharpness], fits.max()


def fit_delta(data):
    rate, _, sharpness, log_likelihood = _best_on_a_grid(data, RATES, RATES)
    return {"rate": rate, "sharpness": sharpness, "bic": _bic(log_likelihood, 2, len(data[0]))}


def fit_two_rates(data):
    gains, losses = (grid.ravel() for grid in np.meshgrid(RATES[2::4], RATES[2::4]))
    gain, loss, sharpness, log_likelihood = _best_on_a_grid(data, gains, losses)
    return {"gain": gain, "loss": loss, "sharpness": sharpness, "bic": _bic(log_likelihood, 3, len(data[0]))}

"""The public functions. They run the same code as the workflow's rules."""

from unfooled.api.recovery import model_recovery_test, recovery_test
from unfooled.api.rehearsal import rehearse
from unfooled.api.shuffle import ShuffleResult, shuffle_test
from unfooled.stats.power import ppv

__all__ = ["ShuffleResult", "model_recovery_test", "ppv", "recovery_test", "rehearse", "shuffle_test"]

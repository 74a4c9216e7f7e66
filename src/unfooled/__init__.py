"""Hunt for the error in a predictive claim before spending the one look at the holdout."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unfooled.api import model_recovery_test, ppv, recovery_test, rehearse, shuffle_test

__version__ = "0.1.0"
__all__ = ["model_recovery_test", "ppv", "recovery_test", "rehearse", "shuffle_test"]


def __getattr__(name: str) -> Any:
    """Import the scientific stack on first use, so that the Snakefile starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'unfooled' has no attribute {name!r}")
    from unfooled import api

    return getattr(api, name)

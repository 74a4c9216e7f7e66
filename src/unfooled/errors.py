"""Faults that a user can mend, and the wording that they share."""

import difflib
import errno
from collections.abc import Iterable

_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: "Free some space on that disk",
    errno.EDQUOT: "Free some space under your quota",
    errno.EROFS: "Copy the study to a folder that you can write to",
    errno.EACCES: "Get permission, or copy the study to a folder of your own",
}


class UserError(ValueError):
    """Bad input. The message names the file, the place and the remedy, and is shown without a traceback."""


class EditedError(UserError):
    """A job's paths were made from keys. If they no longer follow from the study, something was edited."""

    def __str__(self) -> str:
        return (
            "The plan, the table, the code or the ledger changed during the run. Run the same command again."
        )


class AnalysisError(RuntimeError):
    """A user's analysis raised, or returned something unusable. This is evidence, not a broken job."""

    def __init__(self, message: str, trace: str | None = None) -> None:
        super().__init__(message, trace)
        self.message = message
        self.trace = trace

    def __str__(self) -> str:
        return self.message


def explained(error: OSError) -> str:
    """A failure of the disk or of a file, with its remedy."""
    remedy = _REMEDIES.get(error.errno, "Mend that")
    return f"{error.filename or 'A file'}: {error.strerror}. {remedy}, then run the same command again."


def listing(items: Iterable[object], most: int = 6) -> str:
    """Name items in a sentence.

    >>> listing("abcd", most=2)
    '`a`, `b` and 2 more'
    """
    names = [f"`{item}`" for item in items]
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else the choices."""
    folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word.casefold(), folded, n=1)
    if nearest:
        return f"Did you mean `{folded[nearest[0]]}`?"
    return f"The choices are {listing(folded.values(), most=12)}." if folded else ""

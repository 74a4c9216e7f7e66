"""Parts of a report that failed. None of them is worth a look, or a verdict."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Omissions:
    notes: list[str] = field(default_factory=list)
    raising: tuple[type[Exception], ...] = (OSError,)
    """What stops the job instead. After a full disk, a rerun should get the part."""

    @contextmanager
    def noting(self, what: str) -> Iterator[None]:
        """Go on after an exception. Its text could quote a row, so only the job's log gets that."""
        try:
            yield
        except self.raising:
            raise
        except Exception as error:
            traceback.print_exception(error, file=sys.stderr)
            self.notes.append(f"{what} could not be computed ({type(error).__name__}; the log has more).")

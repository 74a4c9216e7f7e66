"""The exploration rows on disk. One block of numbers loads in milliseconds however wide the table is."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from unfooled.files import replacing
from unfooled.study.store import damaged


def save_frame(path: Path, frame: pd.DataFrame) -> None:
    numbers, dates = frame.select_dtypes("number"), frame.select_dtypes("datetime")
    text = frame.select_dtypes(exclude=["number", "datetime"])
    words = [[value if isinstance(value, str) else None for value in text[name]] for name in text]
    layout = json.dumps([list(numbers), list(dates), dict(zip(text, words, strict=True))]).encode()
    with replacing(path) as scratch:
        np.savez(
            scratch,
            layout=np.frombuffer(layout, dtype=np.uint8),
            lines=frame.index.to_numpy(dtype=int),
            numbers=numbers.to_numpy(dtype=float),
            dates=dates.to_numpy(dtype="datetime64[us]"),
        )


def load_frame(path: Path) -> pd.DataFrame:
    try:
        with np.load(path) as stored:
            numbers, dates, text = json.loads(stored["layout"].tobytes())
            parts = [
                pd.DataFrame(stored["numbers"], columns=numbers, copy=False),
                pd.DataFrame(stored["dates"], columns=dates),
                pd.DataFrame(text, dtype="str"),
            ]
            return pd.concat([part for part in parts if part.shape[1]], axis=1).set_axis(stored["lines"])
    except (zipfile.BadZipFile, ValueError, EOFError, KeyError, NotImplementedError):
        raise damaged(path) from None

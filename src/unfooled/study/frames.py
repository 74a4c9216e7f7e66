"""The exploration rows on disk. One block of numbers loads in milliseconds however wide the table is."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from unfooled.features.sparse import MATRIX, Block, gathered
from unfooled.files import replacing
from unfooled.study.store import damaged

_SPARSE_PARTS = ("data", "indices", "indptr")


def save_frame(path: Path, frame: pd.DataFrame) -> None:
    matrix: dict[str, Any] = {}
    if MATRIX in frame:
        block, frame = gathered(frame[MATRIX]), frame.drop(columns=MATRIX)
        matrix = {part: getattr(block.X, part) for part in _SPARSE_PARTS} | {"names": np.array(block.names)}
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
            **matrix,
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
            frame = pd.concat([part for part in parts if part.shape[1]], axis=1).set_axis(stored["lines"])
            if "names" not in stored:
                return frame
            names, (values, *places) = stored["names"].tolist(), (stored[part] for part in _SPARSE_PARTS)
            X = csr_array((values.astype(float, copy=False), *places), (len(frame), len(names)))
            return frame.assign(**{MATRIX: Block(X, names).cells(np.arange(len(frame)))})
    except (zipfile.BadZipFile, ValueError, EOFError, KeyError, NotImplementedError):
        raise damaged(path) from None

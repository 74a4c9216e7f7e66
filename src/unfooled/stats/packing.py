"""Arrays as text, for JSON files."""

import base64
import io

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.outputs import Outputs

Hashes = NDArray[np.uint64]


def pack_hashes(hashes: Hashes) -> str:
    return base64.b64encode(hashes.astype("<u8").tobytes()).decode()


def unpack_hashes(text: str) -> Hashes:
    return np.frombuffer(base64.b64decode(text), dtype="<u8")


def pack_outputs(outputs: Outputs) -> str:
    buffer = io.BytesIO()
    for array in (outputs.predictions, outputs.scores, outputs.probabilities):
        if array is not None:
            np.save(buffer, array)
    return base64.b64encode(buffer.getvalue()).decode()


def unpack_outputs(text: str) -> Outputs:
    content = base64.b64decode(text)
    buffer = io.BytesIO(content)
    arrays = []
    while buffer.tell() < len(content):
        arrays.append(np.load(buffer))
    return Outputs(*arrays)

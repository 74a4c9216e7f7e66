"""The encoding of a plan or a table."""

from charset_normalizer import from_bytes

USUAL = ["utf_8", "utf_16", "utf_32", "cp1252"]


def find_encoding(content: bytes, choices: list[str] = USUAL) -> str | None:
    """The first of the choices that decodes all the content, as a codec that drops a byte-order mark."""
    # The library would also judge how "messy" the text looks, and so take UTF-8 among numbers for
    # Windows text. It is given one character to judge.
    match = from_bytes(
        content, steps=1, chunk_size=1, threshold=100, cp_isolation=choices, preemptive_behaviour=False
    ).best()
    return None if match is None else match.encoding.replace("utf_8", "utf_8_sig")

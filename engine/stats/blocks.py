"""Long columns, taken a stretch at a time."""


def blocks(rows: int, size: int = 16_384) -> list[slice]:
    """By default, short enough for a few dozen terms on them to stay in the processor's cache."""
    return [slice(start, start + size) for start in range(0, rows, size)]

"""Lines that the scripts of several topics share."""


def printed(label: str, estimate: str) -> str:
    """The line that prints an estimate with its interval. Both arguments are Python expressions."""
    return f'print({label}, {estimate}.value, "95% interval:", {estimate}.low, "to", {estimate}.high)'

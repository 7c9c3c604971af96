"""Jarque and Bera's test of normality. It is written out, since importing scipy.stats would delay a first answer."""


def jarque_bera(rows: float, skewness: float, kurtosis: float) -> float:
    """For normal values, it follows chi-squared with two degrees of freedom."""
    return float(rows * (skewness**2 / 6 + (kurtosis - 3) ** 2 / 24))

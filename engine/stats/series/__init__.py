"""Series in time: trend and seasons, the past that explains a series, and errors that persist."""

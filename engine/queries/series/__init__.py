"""Questions about rows that follow one another in time."""

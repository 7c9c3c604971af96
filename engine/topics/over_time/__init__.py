"""Series: the response to a change, and the series that would have happened."""

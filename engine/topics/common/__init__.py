"""What every topic shares: the study that it asks about, and the parts of an answer."""

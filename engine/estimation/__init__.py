"""What every estimate from rows is made of: one sample, one outcome, the routes, and one kind of uncertainty."""

"""The estimators. Each is a `Response`, and has one line in `fitting.ROUTES`."""

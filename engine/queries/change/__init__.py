"""Why did it change? The change in a mean between two samples, divided among the mechanisms that changed."""

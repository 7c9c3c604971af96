"""Why did the outcome change?"""

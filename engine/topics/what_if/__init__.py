"""What would have happened to one row?"""

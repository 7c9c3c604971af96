"""What causes what?"""

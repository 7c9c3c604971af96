"""What is in the table?"""

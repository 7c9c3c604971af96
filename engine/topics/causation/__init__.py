"""Was the cause necessary, or enough?"""

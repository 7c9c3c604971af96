"""What would an intervention do?"""

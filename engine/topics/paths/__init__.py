"""Which paths carry an effect?"""

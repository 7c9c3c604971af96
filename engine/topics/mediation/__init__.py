"""How much of an effect is indirect?"""

"""Graphs and directions for rows that follow one another in time."""

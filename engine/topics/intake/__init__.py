"""The first question about a table: what was changed, how, and what came before."""

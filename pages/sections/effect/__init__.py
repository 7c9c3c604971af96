"""The tabs of the Intervene page that are about the effect itself."""

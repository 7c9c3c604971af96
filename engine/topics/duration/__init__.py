"""An effect on the time until an event."""

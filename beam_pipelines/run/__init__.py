"""The run directory: its lock, its resumable steps and its published tables."""

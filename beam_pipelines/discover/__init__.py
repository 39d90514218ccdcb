"""The pipelines of discover, and the driver that runs them in turn."""

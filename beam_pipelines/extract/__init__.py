"""The pipelines of extract and train."""

"""Where text comes from: files, fetched pages and outside engines."""

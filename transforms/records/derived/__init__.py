"""Evidence for an attribute that is given only by its name, its type and perhaps a description."""

"""Drafts of ontologies: from a list of fields, a JSON Schema, or a class of a domain ontology."""

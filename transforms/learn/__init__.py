"""The full method for classes: a reader judges a sample of terms, and students carry that to the rest."""

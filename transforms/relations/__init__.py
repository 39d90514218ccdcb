"""The full method for relations: any sentence with suitable names may state one, and the reader decides."""

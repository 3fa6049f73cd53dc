"""What declares which version of which product, and where it is written and used."""

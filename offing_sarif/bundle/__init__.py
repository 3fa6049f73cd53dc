"""The reviewed data: building it into a bundle, verifying one, and looking things up in it."""

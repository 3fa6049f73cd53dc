"""One version moved across the estate in waves. Progress is read from the files, so it keeps no state."""

"""The repository as modules, roots and their inputs. Nothing else reads it."""

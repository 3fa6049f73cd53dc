"""What runs where: one repository's inventory, and many of them merged into a page or a table."""

from offing_sarif.inventory.formats import FORMATS, render_inventory

__all__ = ["FORMATS", "render_inventory"]

"""What `bundle show` says about a bundle."""

from datetime import date
from typing import Any

from offing_sarif.bundle.archive import Bundle
from offing_sarif.bundle.catalog import Catalog


def summarise(bundle: Bundle, today: date) -> dict[str, Any]:
    catalog = Catalog(bundle.files)
    products = {product.id: len(product.lines) for product in catalog.products() if product.lines}
    oldest = catalog.oldest_source
    return {
        "version": bundle.version,
        "digest": bundle.digest,
        "oldestSource": oldest.isoformat() if oldest else None,
        "ageDays": (today - oldest).days if oldest else None,
        "files": list(bundle.files),
        "products": products,
        "sources": [
            {"file": file, "name": name, "url": source["url"], "read": source.get("read")}
            for file, document in bundle.files.items()
            for name, source in document.get("sources", {}).items()
        ],
        "warnings": catalog.warnings,
    }


def summary_lines(summary: dict[str, Any]) -> list[str]:
    oldest = summary["oldestSource"]
    return [
        f"Version        {summary['version']}",
        f"Digest         {summary['digest']}",
        f"Oldest source  {oldest}, {summary['ageDays']} days old" if oldest else "Oldest source  undated",
        f"Files          {', '.join(summary['files'])}",
        "",
        "Rules by product",
        *(f"  {count:>4}  {product}" for product, count in summary["products"].items()),
        "",
        "Sources, and when they were read",
        *(f"  {source['read'] or 'undated':<10}  {source['url']}" for source in summary["sources"]),
    ]

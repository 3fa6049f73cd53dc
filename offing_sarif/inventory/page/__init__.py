"""The estate as one HTML file that needs no network.

The overview is drawn here. The rows travel as JSON, and the script draws only those that are asked for.
"""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from offing_sarif import about
from offing_sarif.bundle.lifecycle import Calendar
from offing_sarif.inventory.model import Inventory
from offing_sarif.inventory.page import overview, wording
from offing_sarif.inventory.page.explorer import explorer_data
from offing_sarif.inventory.page.timeline import timeline
from offing_sarif.inventory.surcharge import charges

_FOLDER = Path(__file__).parent


def render_page(inventories: Sequence[Inventory], calendar: Calendar, title: str) -> str:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(counted=wording.counted, dollars=wording.dollars, rate=wording.rate)
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
    lines = overview.lines_in_use(inventories, calendar)
    paid = charges(inventories, calendar)
    return environment.get_template("page.html").render(
        title=title,
        about=about,
        calendar=calendar,
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
        statuses=wording.STATUSES,
        kinds=wording.KINDS,
        inventories=inventories,
        repositories=len({inventory.repository.name for inventory in inventories}),
        roots=overview.count_roots(inventories),
        tallies=overview.tallies(lines),
        horizons=overview.horizons(lines, calendar.today),
        timeline=timeline(lines, calendar.today),
        charges=paid,
        surcharge=sum(charge.monthly or 0 for charge in paid),
        data=explorer_data(inventories, calendar),
    )


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"

"""The page's words for statuses, kinds and amounts."""

from offing_sarif.bundle.lifecycle import Status
from offing_sarif.declarations.model import Kind
from offing_sarif.inventory.surcharge import Charge

# Both in the order in which the page shows them.
STATUSES = {
    Status.END_OF_LIFE: "End of life",
    Status.END_OF_SUPPORT: "End of support",
    Status.ENDING_SOON: "Ending soon",
    Status.SUPPORTED: "Supported",
    Status.UNKNOWN: "Unknown",
}
KINDS: dict[str, str] = {
    Kind.CLI: "CLIs",
    Kind.SERVICE: "Services",
    Kind.TOOL: "Tools",
    Kind.PROVIDER: "Providers",
    Kind.MODULE: "Modules",
}


def short_name(name: str) -> str:
    """A provider or module goes by its id, whose first part only repeats its kind."""
    return name.removeprefix("terraform-provider/").removeprefix("terraform-module/")


def kind_rank(kind: str) -> tuple[int, str]:
    return list(KINDS).index(kind) if kind in KINDS else len(KINDS), kind


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


def dollars(amount: float) -> str:
    return f"${amount:,.0f}" if amount == round(amount) else f"${amount:,.2f}"


def rate(charge: Charge) -> str:
    return f"{dollars(charge.price.monthly)} per {charge.price.unit}"

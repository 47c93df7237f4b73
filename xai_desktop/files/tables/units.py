"""Numbers that are written with their unit, such as "23.4 kmpl" and "10+ years"."""

from xai_desktop.files.tables.cells import Texts, matching, pc

_AMOUNT = (
    r"(?:[<>≤≥~] ?)?(?P<number>[-+−]?[.,]?\d(?:[\d.,'’ ]*\d)?)\+?[ \x{a0}]?"
    r"(?P<unit>(?:[\p{L}°][\p{L}°/²³. ]{0,15})?)"
)
_ORDINALS = {"st", "nd", "rd", "th"}
_MOST_UNITS = 4  # more are the letters of a code, or streets
NO_UNIT = "no unit"


def units_of(texts: Texts) -> tuple[str, ...]:
    """The commonest first. Empty unless nearly all cells are numbers, most of them with a unit."""
    present = texts.drop_null()
    if not len(present) or matching(present[:200], _AMOUNT).mean() < 0.5:
        return ()
    found = pc.extract_regex(present, f"^{_AMOUNT}$").drop_null()
    if len(found) < 0.8 * len(present):
        return ()
    # Zero is the same in every unit.
    written = pc.struct_field(found, "unit")
    needed = pc.match_substring_regex(pc.struct_field(found, "number"), "[1-9]")
    counts = pc.value_counts(written.filter(pc.or_(needed, pc.not_equal(written, "")))).to_pylist()
    units: dict[str, str] = {}
    for one in sorted(counts, key=lambda one: -one["counts"]):
        units.setdefault(_singular(one["values"]), one["values"] or NO_UNIT)
    with_unit = sum(one["counts"] for one in counts if one["values"])
    ordinals = any(one["values"] in _ORDINALS for one in counts)
    streets = any(" " in unit and unit.istitle() for unit in units.values())  # "12 Mill Road"
    if with_unit < len(found) / 2 or len(units) > _MOST_UNITS or ordinals or streets:
        return ()
    return tuple(units.values())


def without_units(texts: Texts) -> Texts:
    return pc.replace_substring_regex(texts, f"^{_AMOUNT}$", r"\1")


def _singular(unit: str) -> str:
    """ "Years" is "year" and "CC" is "cc", but "ms" is not "m", nor is "M"."""
    unit = unit.rstrip(". ")
    return unit if len(unit) < 2 else unit.lower().removesuffix("s" * (len(unit) > 2))

"""What a check can find, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from xai_desktop.lending.register.chain import Link, is_digest_of
from xai_desktop.lending.register.memory import FILE_NAME
from xai_desktop.messages import Message, Phrase

_MOST_CHANGES_TOLD = 3
_PARTS = {
    "package": Phrase("package", context="part of a register"),
    "policy": Phrase("policy", context="part of a register"),
    "comparison": Phrase("comparison group", context="part of a register"),
    "logo": Phrase("logo", context="part of a register"),
}


@dataclass(frozen=True)
class Breach:
    number: int | None  # None where it is no one entry's
    message: Message
    on_record: bool = False  # a later entry tells of it, and the chain itself holds


HEAD_CHANGED = Breach(
    None, Message("head", "The register's signed note of its last entry was changed or removed.")
)
STRAY = Breach(None, Message("stray", "The register holds data that belongs to no entry."))
NO_MEMORY = Message(
    "no-memory",
    "This computer's note of its last entries cannot be read, so an older copy of the register "
    "would go unnoticed. Delete “{name}” from the user folder.",
    name=FILE_NAME,
)


def part_name(kind: str) -> Message | str:
    return _PARTS.get(kind, kind)


def misplaced(number: int, link: Link | None) -> Breach:
    """`link` stands where entry `number` should, and does not hold."""
    if link is None:
        return Breach(number, Message("removed", "Entry {number} was removed.", number=number))
    stated = link.stated() if is_digest_of(link.facts, link.hash) else None
    if stated is None or stated.number == number:
        return changed(number)
    message = Message(
        "moved",
        "Entry {number} was removed or moved: entry {other} stands in its place.",
        number=number,
        other=stated.number,
    )
    return Breach(number, message)


def changed(number: int, on_record: bool = False) -> Breach:
    message = Message("changed", "Entry {number} was changed.", number=number)
    return Breach(number, message, on_record)


def inserted(number: int) -> Breach:
    return Breach(number, Message("inserted", "Entry {number} was inserted.", number=number))


def rewritten(number: int) -> Breach:
    message = Message(
        "rewritten",
        "At or near entry {number}, entries were replaced by others that are also signed.",
        number=number,
    )
    return Breach(number, message)


def older(number: int, seen: int) -> Breach:
    message = Message(
        "older",
        "Entry {number} is gone: this computer last wrote entry {seen}, and an older copy of the "
        "register has been put in its place.",
        number=number,
        seen=seen,
    )
    return Breach(number, message)


def lost(number: int, seen: int) -> Breach:
    message = Message(
        "lost",
        "Entries were lost before entry {number} was added: its computer had written an entry "
        "{seen} that the file no longer held. An older copy had been put back, or entries had "
        "been rewritten.",
        number=number,
        seen=seen,
    )
    return Breach(min(number, seen), message, on_record=True)


def shared_changed(number: int, kind: str) -> Breach:
    message = Message(
        "shared",
        "A part of entry {number} was changed or removed: {part}.",
        part=part_name(kind),
        number=number,
    )
    return Breach(number, message)


def emptied(number: int) -> Breach:
    message = Message(
        "emptied", "The personal data of entry {number} was removed with no erasure.", number=number
    )
    return Breach(number, message)


def not_erased(number: int) -> Breach:
    message = Message(
        "not-erased", "The register holds data that entry {number} erased.", number=number
    )
    return Breach(number, message)


def mislisted(number: int) -> Breach:
    message = Message(
        "listed", "What searches and lists hold of entry {number} was changed.", number=number
    )
    return Breach(number, message)


def diverged(number: int) -> Message:
    return Message(
        "diverged",
        "Entry {number} is not the one that this computer wrote in another copy of this register.",
        number=number,
    )


def replaced(number: int) -> Message:
    return Message(
        "replaced",
        "Another register was once in this file's place. This computer last wrote entry {number} "
        "of that one.",
        number=number,
    )


def signer_changed(numbers: Sequence[int]) -> Message:
    return Message(
        "signer-changed",
        (
            "The signing key changes at entry {numbers:listing}.",
            "The signing key changes {count:,} times, first at entries {numbers:listing}.",
        ),
        count=len(numbers),
        numbers=[str(number) for number in numbers[:_MOST_CHANGES_TOLD]],
    )


def signer_unknown(fingerprint: str, number: int) -> Message:
    return Message(
        "signer-unknown",
        "The key {fingerprint}, which first signed entry {number}, is not this user's. Make sure "
        "that it belongs to one of your computers.",
        fingerprint=fingerprint,
        number=number,
    )

"""An entry's casework, given out only if it is as it was written."""

import json
from sqlite3 import Connection

from xai_desktop.errors import XaiError
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.record import casework_from_dict
from xai_desktop.lending.register import chain, lookup
from xai_desktop.lending.register.chain import ChangedEntryError, Facts, Link, Person
from xai_desktop.lending.register.memory import HeadMemory
from xai_desktop.lending.register.shared import SharedParts, restore_logos


class ErasedEntryError(XaiError):
    """Its personal data was erased on request."""


def latest_link(db: Connection, key: str) -> tuple[Facts, Person] | None:
    """The signed key decides, so that a changed list never leads to another customer."""
    if (number := lookup.latest_of(db, key)) is None:
        return None
    link = chain.link_at(db, number)
    facts = link.proven() if link else None
    who = link.who() if link and facts and chain.is_digest_of(link.person, facts.person) else None
    if facts is None or who is None or who["key"] != key:
        raise ChangedEntryError(number)
    return facts, who


def casework_text(db: Connection, link: Link, facts: Facts | None) -> str | None:
    """None unless all of the entry's personal data is there, and unchanged."""
    if facts is None or not chain.is_digest_of(link.person, facts.person):
        return None
    query = "SELECT casework FROM personal WHERE number = ?"
    (text,) = db.execute(query, (link.number,)).fetchone()
    return text if chain.is_digest_of(text, facts.casework) else None


def reopened(
    db: Connection, number: int, shared: SharedParts, memory: HeadMemory, vouched: set[str]
) -> Casework:
    if (link := chain.link_at(db, number)) is None:
        raise XaiError("The register has no entry {number}. Search again.", number=number)
    facts = link.proven()
    if facts and link.person is None:
        last = chain.links_of(db, facts.case)[-1].proven()
        if last and last.kind == "erasure":
            raise ErasedEntryError(
                "The personal data of entry {number} was erased on {day:day}.",
                number=number,
                day=last.at[:10],
            )
    text = casework_text(db, link, facts)
    if not (facts and text and _is_in_chain(db, link, facts, memory, vouched)):
        raise ChangedEntryError(number)
    parts = dict(facts.shared)
    try:
        stored = json.loads(text)
        restore_logos(db, stored["letter"] or {})
        return casework_from_dict(stored, shared.policy(db, parts), shared.group(db, parts))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ChangedEntryError(number) from error


def _is_in_chain(
    db: Connection, link: Link, facts: Facts, memory: HeadMemory, vouched: set[str]
) -> bool:
    """Anyone can sign with a new key, so another's entry must lead on to one of this profile's,
    or to a head that fits what is remembered. `vouched` keeps the hashes that were found to.
    """
    own, passed = memory.signers, []
    if facts.signer in own:
        return True
    while link.hash not in vouched:
        passed.append(link.hash)
        if (following := _successor(db, link)) is None:
            head = chain.read_head(db)
            seen = head and memory.of(head.register)
            if not head or head.hash != link.hash or (seen and not chain.holds(db, seen)):
                return False
            break
        if not memory.here():  # nothing here could vouch for another computer's register
            return True
        link, facts = following
        if facts.signer in own:
            if facts.remembered or not link.proven():
                return False
            break
    vouched.update(passed)
    return True


def _successor(db: Connection, link: Link) -> tuple[Link, Facts] | None:
    following = chain.link_at(db, link.number + 1)
    if following and chain.is_digest_of(following.facts, following.hash):
        facts = following.stated()
        return (following, facts) if facts and facts.previous == link.hash else None
    return None

"""The register's SQLite file: its tables, its transactions, and what is said when they fail."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from xai_desktop.errors import XaiError

APPLICATION_ID = int.from_bytes(b"XAIR")
FORMAT = 1
PATIENCE = 20.0  # seconds, for another window's transaction
# Part of the format, to the letter: a file with any other table, or a trigger, is refused.
SCHEMA = (
    "CREATE TABLE entries (number INTEGER PRIMARY KEY, application INTEGER NOT NULL, "
    "day TEXT NOT NULL, facts TEXT NOT NULL, hash TEXT NOT NULL, signature TEXT NOT NULL)",
    "CREATE INDEX entries_by_application ON entries (application)",
    "CREATE TABLE personal (number INTEGER PRIMARY KEY, person TEXT NOT NULL, "
    "casework TEXT NOT NULL)",
    "CREATE TABLE shared (kind TEXT NOT NULL, sha256 TEXT NOT NULL, content BLOB NOT NULL, "
    "PRIMARY KEY (kind, sha256))",
    "CREATE TABLE head (register TEXT NOT NULL, number INTEGER NOT NULL, hash TEXT NOT NULL, "
    "signer TEXT NOT NULL, signature TEXT NOT NULL)",
    "CREATE TABLE cases (latest INTEGER PRIMARY KEY, key TEXT NOT NULL, words TEXT NOT NULL, "
    "due TEXT NOT NULL, waiting INTEGER NOT NULL)",
    "CREATE INDEX cases_by_key ON cases (key)",
    "CREATE INDEX cases_due ON cases (due) WHERE due != ''",
    "CREATE INDEX cases_waiting ON cases (waiting) WHERE waiting = 1",
    "CREATE TABLE terms (term TEXT NOT NULL, latest INTEGER NOT NULL, "
    "PRIMARY KEY (term, latest)) WITHOUT ROWID",
)
TABLES = ("entries", "personal", "shared", "head", "cases", "terms")


class NoRegisterError(XaiError):
    """The file is something else."""


class DamagedRegisterError(XaiError):
    """The file is a register, but not as it was written."""


def damaged(path: Path) -> DamagedRegisterError:
    return DamagedRegisterError(
        "The register “{name}” is damaged, or was changed by another program. Move it aside and "
        "keep it, then put a backup in its place or begin a new register.",
        name=path.name,
    )


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """Readers too ask for leave to write: they may have to undo what a crash has left half done."""
    # SQLite takes a Windows share as a path, and not as a host.
    address = re.sub("^file://(?!/)", "file:////", path.as_uri()) + "?mode=rw"
    try:
        with closing(sqlite3.connect(address, PATIENCE, isolation_level=None, uri=True)) as db:
            # So that a spoilt byte fails its entry's hash, and not the whole query.
            db.text_factory = lambda raw: raw.decode(errors="replace")
            yield db
    except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite quotes a spoilt schema
        raise _explained(error, path) from error


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view. Writers wait for it, so never yield inside."""
    with connected(path) as db:
        db.execute("BEGIN")
        _require_tables(db, path)
        yield db


@contextmanager
def writing(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction, which is on the disk when the block ends, or else is undone."""
    with connected(path) as db:
        prepare_to_write(db)
        db.execute("BEGIN IMMEDIATE")
        if create and is_blank(db, path):
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT}")
            for statement in SCHEMA:
                db.execute(statement)
        _require_tables(db, path)
        yield db
        db.execute("COMMIT")


def prepare_to_write(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA journal_mode = DELETE")  # another program may have left it in WAL mode
    db.execute("PRAGMA synchronous = EXTRA")  # FULL leaves the journal's removal unsynced
    db.execute("PRAGMA fullfsync = ON")  # macOS
    db.execute("PRAGMA secure_delete = ON")
    db.execute("PRAGMA cache_size = -65536")  # a batch that spills to the file shuts readers out


def is_blank(db: sqlite3.Connection, path: Path) -> bool:
    db.execute("PRAGMA schema_version")  # undoes a beginning that was cut short
    return not path.stat().st_size


def require_register(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise _no_register(path)
    if (written := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise XaiError(
            "The register “{name}” is in format {written}, and this version reads up to format "
            "{format}. Update XAI Desktop.",
            name=path.name,
            written=written,
            format=FORMAT,
        )
    if written < 1:
        raise damaged(path)


def _require_tables(db: sqlite3.Connection, path: Path) -> None:
    require_register(db, path)
    # ANALYZE adds the first, and in some builds of SQLite both.
    statistics = "('sqlite_stat1', 'sqlite_stat4')"
    found = db.execute(
        f"SELECT sql FROM sqlite_master WHERE sql NOTNULL AND name NOT IN {statistics}"
    )
    if {sql for (sql,) in found} != set(SCHEMA):
        raise damaged(path)


def _no_register(path: Path) -> XaiError:
    return NoRegisterError("“{name}” is not a register. Choose another file.", name=path.name)


def _explained(error: Exception, path: Path) -> XaiError:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return _no_register(path)
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return XaiError(
                "The register “{name}” is in use by another window or program. Nothing was "
                "changed. Let that finish, or close it, and try again.",
                name=path.name,
            )
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return XaiError(
                "The disk that holds the register “{name}” is full or does not answer. Nothing "
                "was changed. Make room, or connect it again, and try again.",
                name=path.name,
            )
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            return XaiError(
                "The register “{name}” or its folder is read-only. Nothing was changed. Allow "
                "writing to both, and try again.",
                name=path.name,
            )
        case sqlite3.SQLITE_CANTOPEN:
            return XaiError(
                "The register “{path}” cannot be opened. Check that it is there, that you may "
                "use it, and that its disk has room.",
                path=path,
            )
        case sqlite3.SQLITE_TOOBIG:
            return XaiError("The register holds nothing larger than 1 GB. Use a smaller package.")
    return damaged(path)

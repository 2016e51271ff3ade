"""The errors that a user is shown. Each message names the cause and the fix."""

import errno
import sqlite3
from xml.parsers.expat import ExpatError


class BrainmailError(Exception):
    """Something could not be done. The command line prints the message and exits with 1."""


class UsageError(BrainmailError):
    """The call or the config is wrong. The command line prints the message and exits with 2."""


# What `explain` can put into words. Anything else is a bug.
EXPECTED = (BrainmailError, OSError, sqlite3.DatabaseError)
# What comes of reading a damaged property list, or one of another form.
PLIST_ERRORS = (ExpatError, ValueError, TypeError, LookupError, AttributeError, RecursionError)

_DISK_FULL = "The disk is full. Free some space and try again; nothing that was saved is lost."
_FILE_WRITE_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EPERM)
_DATABASE_WRITE_FAILURES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,  # a WAL cannot be made
    sqlite3.SQLITE_IOERR,  # a -shm file cannot grow, or a quota is reached
)


def is_write_failure(error: Exception) -> bool:
    """Return whether a disk that is full or read-only would explain the error."""
    if isinstance(error, OSError):
        return error.errno in _FILE_WRITE_FAILURES
    return _result_code(error) in _DATABASE_WRITE_FAILURES


def explain(error: Exception) -> str:
    """Return the cause and the fix, also for the faults of files and of the database."""
    if isinstance(error, sqlite3.DatabaseError):
        return _explain_database(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _DISK_FULL
    if isinstance(error, OSError) and error.errno == errno.EROFS and error.filename:
        return f"{error.filename} is on a read-only disk. Mount it for writing, or use another."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path and its permissions."
    return str(error)


def damaged(how: object) -> str:
    return (
        f"The database is damaged ({how}). Move it out of the home, then run "
        '"brainmail restore FILE" or "brainmail poll".'
    )


def _result_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF  # without the extended part


def _explain_database(error: sqlite3.DatabaseError) -> str:
    code = _result_code(error)
    if code == sqlite3.SQLITE_FULL:
        return _DISK_FULL
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return damaged(error)
    if code == sqlite3.SQLITE_BUSY:
        return "Another program is holding the database. Close it and try again."
    return f"The database could not be used ({error}). Check the disk's free space and permissions."

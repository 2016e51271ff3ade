"""The way past the timeline's private handle, for tests that inspect or damage its tables."""


def database_of(timeline):
    return timeline._db


def statements_from_now(timeline):
    """Return a list that grows by each statement that is run."""
    statements = []
    database_of(timeline)._connection.set_trace_callback(statements.append)
    return statements

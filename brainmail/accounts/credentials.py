"""Passwords and tokens, which live anywhere but in config.toml."""

import os
import subprocess
from dataclasses import dataclass, field

from brainmail.accounts import vault
from brainmail.config import Server
from brainmail.errors import BrainmailError, UsageError

COMMAND_SECONDS = 60  # long enough to unlock a password manager
SECRET_KEYS = ("password_env", "password_command", "password_file", "token_command", "client_id")


@dataclass(frozen=True)
class Secret:
    value: str = field(repr=False)
    is_token: bool = False


def xoauth2(username: str, token: Secret) -> str:
    return f"user={username}\1auth=Bearer {token.value}\1\1"


def has_secret_setting(server: Server) -> bool:
    return any(getattr(server, key) for key in SECRET_KEYS)


def read_secret(server: Server, username: str) -> Secret:
    """Read it afresh at each login, since tokens expire and passwords are replaced."""
    if server.token_command:
        return Secret(_from_command(server.token_command, "token_command", server), is_token=True)
    if server.password_command:
        return Secret(_from_command(server.password_command, "password_command", server))
    if server.password_env:
        return Secret(_from_environment(server.password_env, username))
    if server.client_id:
        from brainmail.accounts.outlook import access_token  # msal is slow to import

        return Secret(access_token(server, username), is_token=True)
    return Secret(vault.kept(server, username))


def _from_environment(name: str, username: str) -> str:
    if password := os.environ.get(name):
        return password
    if not (name.isidentifier() and name.isupper()):  # may be the password itself: never echo it
        raise UsageError(
            "password_env names no variable that is set. It takes the name of an environment "
            'variable, such as "BRAINMAIL_PASSWORD", and not the password itself.'
        )
    raise UsageError(
        f"The environment variable {name} is not set. Set it to the password for {username}."
    )


def _from_command(command: str, key: str, server: Server) -> str:
    """Return the first line printed. Errors quote neither the command nor its output."""
    try:
        done = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        problem = f"did not finish within {COMMAND_SECONDS} seconds"
    else:
        first_line = done.stdout.partition("\n")[0]
        if done.returncode == 0 and first_line:
            return first_line
        problem = f"failed with status {done.returncode}" if done.returncode else "printed nothing"
    raise BrainmailError(
        f"The {key} for {server.host} {problem}. Run it in a terminal to see what it needs."
    )

"""Signing in to Outlook by Microsoft's device flow, and renewing the token from then on.

A sign-in is msal's token cache as one line of JSON, which is kept where a password would be.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx
import msal

from brainmail.accounts import vault
from brainmail.config import Server
from brainmail.errors import BrainmailError, UsageError
from brainmail.trust import system_trust

SCOPES = [
    "https://outlook.office.com/IMAP.AccessAsUser.All",
    "https://outlook.office.com/SMTP.Send",
]

_SECONDS = 30


def sign_in(server: Server, show: Callable[[str], object]) -> tuple[str, str]:
    """Have the user enter a code in a browser. Return an access token, and the sign-in to keep."""
    cache = msal.SerializableTokenCache()
    with _application(server, cache) as application:
        flow = application.initiate_device_flow(SCOPES)
        if "user_code" not in flow:
            raise UsageError(
                f"Microsoft refused the application {server.client_id} ({_reason(flow)}). Check "
                'its id and its account types, and that "Allow public client flows" is on.'
            )
        show(f"Open {flow['verification_uri']} and enter the code {flow['user_code']}.")
        result = application.acquire_token_by_device_flow(flow)
    if "access_token" not in result:
        raise BrainmailError(f"The sign-in was not finished ({_reason(result)}). Try again.")
    return result["access_token"], _one_line(cache)


def access_token(server: Server, username: str) -> str:
    """Return a token that is valid now. If it had to be renewed, the new sign-in is kept."""
    cache = msal.SerializableTokenCache()
    try:
        cache.deserialize(vault.kept(server, username))
    except ValueError:  # a password from before client_id was set
        raise _signed_out(username, "none is kept") from None
    with _application(server, cache) as application:
        account = next(iter(application.get_accounts()), None)
        result = application.acquire_token_silent_with_error(SCOPES, account) or {}
    if "access_token" not in result:
        raise _signed_out(username, _reason(result))
    if cache.has_state_changed:
        vault.keep(server, username, _one_line(cache))
    return str(result["access_token"])


@contextmanager
def _application(server: Server, cache: Any) -> Iterator[Any]:
    # msal's own HTTP client would not use the system's certificates, and has no time limit.
    with httpx.Client(verify=system_trust(), timeout=_SECONDS) as http:
        try:
            yield msal.PublicClientApplication(
                server.client_id,
                authority=server.authority,
                token_cache=cache,
                http_client=http,
                instance_discovery=False,
            )
        except (httpx.HTTPError, ValueError, RuntimeError) as error:
            raise BrainmailError(
                f"The sign-in service at {server.authority} did not answer as it should "
                f"({type(error).__name__}). Check the network, and authority under [imap]."
            ) from None


def _one_line(cache: Any) -> str:
    return json.dumps(json.loads(cache.serialize()))


def _signed_out(username: str, reason: str) -> BrainmailError:
    return BrainmailError(
        f'The sign-in of {username} no longer works ({reason}). Run "brainmail init" to sign in.'
    )


def _reason(result: Mapping[str, Any]) -> str:
    said = str(result.get("error_description") or result.get("error") or "it has expired")
    return said.splitlines()[0].partition(" Trace ID")[0][:200].rstrip(".")

"""What went wrong with a mail server, in a sentence, and what to do about it."""

import re
import socket
import ssl

from brainmail.accounts.credentials import Secret
from brainmail.accounts.endpoints import PROTON, Endpoint
from brainmail.errors import BrainmailError

# OpenSSL's codes, then those of macOS, which checks against its own keychain.
_WRONG_NAME = (62, 64, -67602)  # a host name or IP address mismatch
_OUT_OF_DATE = (9, 10, -67819, -67818)  # not yet valid, expired
# RFC 5530's codes, then how Gmail, Outlook, Yahoo and Dovecot put it.
_THROTTLED = re.compile(
    r"\[(?:UNAVAILABLE|LIMIT|THROTTLED|OVERQUOTA)\]|too many|rate limit|throttled"
    r"|bandwidth limit|authenticated but not connected|maximum number of connections",
    re.IGNORECASE,
)
_QUOTED_BYTES = re.compile(r"\bb([\"'])(.*)\1")  # as imaplib puts them in its errors
_NOT_CONNECTED = (
    "Outlook says this after frequent logins, and if IMAP is off under Settings > Mail > "
    "Forwarding and IMAP, or another account was signed in. Check those, or wait"
)
_SMTP_IS_OFF = (
    "Outlook has turned SMTP off for this account. For a work account, ask the administrator to "
    "allow Authenticated SMTP; otherwise name another provider's server and login under [smtp]"
)


class LoginRefused(BrainmailError):
    """The server was reached, and did not accept the password or token."""


class Throttled(BrainmailError):
    """The server wants to be left alone for a while."""


class UntrustedCertificate(BrainmailError):
    """The server's certificate is signed by nobody that this machine or ca_file trusts."""


def cannot_connect(endpoint: Endpoint, error: Exception) -> BrainmailError:
    """Explain a fault met before the login: in the name, the route, the greeting or TLS."""
    section = f"under [{endpoint.protocol}]"
    cause = error.__context__ if isinstance(error.__context__, TimeoutError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return _bad_certificate(endpoint, cause)
    if isinstance(cause, ssl.SSLError) and endpoint.security == "tls":
        return BrainmailError(
            f'{endpoint} does not start with TLS. Set security = "starttls" {section}, '
            "or use the server's TLS port."
        )
    if isinstance(cause, socket.gaierror | UnicodeError):
        return BrainmailError(
            f"No server named {endpoint.host} was found. Check the network, and host {section}."
        )
    if isinstance(cause, TimeoutError):
        other = "" if endpoint.security == "tls" else '; a TLS port needs security = "tls"'
        return BrainmailError(
            f"{endpoint} did not answer in time. Check the network, and port {section}{other}."
        )
    fix = f"Check the network, and host and port {section}"
    if endpoint.provider is PROTON:
        fix = "Start Proton Mail Bridge"
    return BrainmailError(
        f"Could not reach the {endpoint.protocol.upper()} server at {endpoint} "
        f"({server_words(cause)}). {fix}."
    )


def _bad_certificate(endpoint: Endpoint, error: ssl.SSLCertVerificationError) -> BrainmailError:
    if error.verify_code in _WRONG_NAME:
        return BrainmailError(
            f"The certificate of {endpoint} is for another name. "
            f"Set host under [{endpoint.protocol}] to the name that your provider gives."
        )
    if error.verify_code in _OUT_OF_DATE:
        return BrainmailError(
            f"The certificate of {endpoint} is out of date. "
            "Check this machine's clock, or have the certificate renewed."
        )
    fix = "If the server signs its own, save that certificate"
    if endpoint.provider is PROTON:
        fix = "Export it from Bridge's advanced settings"
    return UntrustedCertificate(
        f"The certificate of {endpoint} is not trusted ({error.verify_message}). "
        f"{fix} and name it as ca_file under [{endpoint.protocol}]."
    )


def no_starttls(endpoint: Endpoint) -> BrainmailError:
    return BrainmailError(
        f"{endpoint} does not offer STARTTLS, so nothing was sent to it. "
        f'Use its TLS port, with security = "tls" under [{endpoint.protocol}].'
    )


def login_refused(endpoint: Endpoint, secret: Secret, reply: Exception | bytes) -> BrainmailError:
    said = server_words(reply, hide=secret.value)
    if _THROTTLED.search(said):
        return throttled(endpoint, said)
    what = "token" if secret.is_token else "password"
    if "SmtpClientAuthentication is disabled" in said:
        fix = _SMTP_IS_OFF
    elif secret.is_token:
        fix = 'Sign in again, with "brainmail init" or the program that token_command runs'
    elif endpoint.provider:
        fix = endpoint.provider.hint
    else:
        fix = "Check the user name and password; many providers want an app password"
    return LoginRefused(
        f"{endpoint.host} refused the {what} for {endpoint.username} ({said}). {fix}."
    )


def throttled(endpoint: Endpoint, said: str) -> Throttled:
    fix = _NOT_CONNECTED if "but not connected" in said else "Try again later"
    return Throttled(f"{endpoint.host} will not serve {endpoint.username} for now ({said}). {fix}.")


def interrupted(endpoint: Endpoint, error: Exception | bytes) -> BrainmailError:
    if _THROTTLED.search(said := server_words(error)) and not isinstance(error, OSError):
        return throttled(endpoint, said)
    return BrainmailError(f"The exchange with {endpoint} broke off ({said}). Try again later.")


def server_words(said: Exception | bytes, hide: str = "") -> str:
    """Return what a server or the system said, as one short printable line."""
    if isinstance(said, bytes):
        text = said.decode(errors="replace")
    else:
        text = getattr(said, "strerror", None) or str(said) or type(said).__name__
        text = _QUOTED_BYTES.sub(r"\2", text)
    if hide:
        text = text.replace(hide, "…")
    printable = "".join(letter if letter.isprintable() else " " for letter in text[:200])
    return " ".join(printable.split()).rstrip(".")

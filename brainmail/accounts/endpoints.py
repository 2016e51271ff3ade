"""A server's settings with every default filled in, from the providers that are known."""

import ssl
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from brainmail.accounts.credentials import Secret, has_secret_setting, read_secret
from brainmail.config import Config, Imap, Server, is_loopback
from brainmail.errors import UsageError
from brainmail.trust import system_trust

Protocol = Literal["imap", "smtp"]

CONNECT_SECONDS = 15  # to connect and be greeted
REPLY_SECONDS = 120  # of silence; searching a large mailbox is slow

SHOWN_MAILS = 10_000  # a folder, at a provider that has an archive

NO_MAILBOX = 'No mailbox is set up: config.toml has no [imap]. Run "brainmail init".'

USUAL_PORTS = {
    "imap": {"tls": 993, "starttls": 143, "none": 143},
    "smtp": {"tls": 465, "starttls": 587, "none": 25},
}
_STARTTLS_PORTS = {"imap": (143, 1143), "smtp": (25, 587, 1025, 2525)}


@dataclass(frozen=True)
class Provider:
    name: str
    domains: tuple[str, ...]
    imap: Server
    smtp: Server
    hint: str  # what it takes in place of the account's own password, and where to get that
    oauth_only: bool = False
    folders: tuple[str, ...] = ()  # where the default ones would be wrong
    archive: Server | None = None  # has the mail that `imap` hides beyond SHOWN_MAILS a folder
    other_hosts: tuple[str, ...] = ()  # which its own pages give, or once gave

    @property
    def hosts(self) -> tuple[str, ...]:
        return (self.imap.host, self.smtp.host, *self.other_hosts)


GMAIL = Provider(
    "Gmail",
    ("gmail.com", "googlemail.com"),
    Server(host="imap.gmail.com", port=993, security="tls"),
    Server(host="smtp.gmail.com", port=465, security="tls"),
    "Gmail needs an app password, from https://myaccount.google.com/apppasswords",
    other_hosts=("imap.googlemail.com", "smtp.googlemail.com"),
)
ICLOUD = Provider(
    "iCloud",
    ("icloud.com", "me.com", "mac.com"),
    Server(host="imap.mail.me.com", port=993, security="tls"),
    Server(host="smtp.mail.me.com", port=587, security="starttls"),
    "iCloud needs an app-specific password, from https://account.apple.com",
)
FASTMAIL = Provider(
    "Fastmail",
    ("fastmail.com", "fastmail.fm"),
    Server(host="imap.fastmail.com", port=993, security="tls"),
    Server(host="smtp.fastmail.com", port=465, security="tls"),
    "Fastmail needs an app password, from Settings > Privacy & Security",
)
OUTLOOK = Provider(
    "Outlook",
    ("outlook.com", "hotmail.com", "hotmail.co.uk", "live.com", "msn.com"),
    Server(host="outlook.office365.com", port=993, security="tls"),
    Server(host="smtp-mail.outlook.com", port=587, security="starttls"),
    "Outlook takes no password, only a sign-in through an application of your own",
    oauth_only=True,
    other_hosts=("imap-mail.outlook.com", "outlook.office.com", "smtp.office365.com"),
)
PROTON = Provider(
    "Proton Mail Bridge",
    ("proton.me", "protonmail.com", "protonmail.ch", "pm.me"),
    Server(host="127.0.0.1", port=1143, security="starttls"),
    Server(host="127.0.0.1", port=1025, security="starttls"),
    "Proton Mail Bridge must be running, and takes the password that its own window shows",
    folders=("INBOX", "Sent", "Archive"),  # its All Mail can hold spam and trash
)
YAHOO = Provider(
    "Yahoo",
    ("yahoo.com", "yahoo.co.uk", "yahoo.ca", "yahoo.de", "yahoo.fr", "ymail.com", "rocketmail.com"),
    Server(host="imap.mail.yahoo.com", port=993, security="tls"),
    Server(host="smtp.mail.yahoo.com", port=465, security="tls"),
    "Yahoo needs an app password, from https://login.yahoo.com/account/security",
    archive=Server(host="export.imap.mail.yahoo.com", port=993, security="tls"),
)
PROVIDERS = (GMAIL, ICLOUD, FASTMAIL, OUTLOOK, YAHOO, PROTON)


def provider_of_address(address: str) -> Provider | None:
    domain = address.rpartition("@")[2].lower()
    return next((known for known in PROVIDERS if domain in known.domains), None)


def provider_of_server(server: Server) -> Provider | None:
    """Recognise a provider by its host, which also works for an address at one's own domain."""
    if is_loopback(server.host):
        return PROTON if server.port in (PROTON.imap.port, PROTON.smtp.port) else None
    host = server.host.lower()
    return next((known for known in PROVIDERS if host in known.hosts), None)


@dataclass(frozen=True)
class Endpoint:
    protocol: Protocol
    host: str
    port: int
    security: str
    ca_file: str | None
    provider: Provider | None
    username: str  # empty for an SMTP server that wants no login
    secret: Callable[[], Secret]

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    @property
    def archive(self) -> "Endpoint | None":
        """The same account at the provider's server for older mail, if it has one."""
        if not (server := self.provider and self.provider.archive):
            return None
        return replace(self, host=server.host, port=server.port or self.port)

    def tls_context(self) -> ssl.SSLContext:
        """Return a context that checks the certificate and the host name.

        It trusts `ca_file` alone or, without one, what the system trusts, such as a Mac's keychain.
        """
        if not self.ca_file:
            return system_trust()
        try:
            return ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            problem = "holds no certificate" if isinstance(error, ssl.SSLError) else "can't be read"
            raise UsageError(
                f"The ca_file {self.ca_file} {problem}. "
                f"Set ca_file under [{self.protocol}] to a PEM file."
            ) from None


def imap_accounts(config: Config) -> tuple[Imap, ...]:
    """Return the mailboxes to read, or say what is missing before any can be."""
    if not config.imap:
        raise UsageError(NO_MAILBOX)
    if not config.me.addresses:
        raise UsageError(
            "brainmail does not know which mail is yours. "
            'Add addresses = ["you@example.com"] under [me] in config.toml.'
        )
    return config.imap


def imap_endpoint(config: Config, account: Imap) -> Endpoint:
    username = _username(config, account)
    secret = partial(read_secret, account, username)
    return _endpoint("imap", account, username, secret, account.ca_file)


def has_smtp(config: Config) -> bool:
    """A provider that brainmail knows needs no [smtp] section."""
    return _smtp_server(config) is not None


def sends_mail(config: Config) -> bool:
    """Return whether this machine sends digests, alerts and answers unasked."""
    return config.digest.send and has_smtp(config)


def smtp_endpoint(config: Config) -> Endpoint:
    """What [smtp] leaves out of its login comes from the first IMAP account."""
    if not (server := _smtp_server(config)):
        raise UsageError('Mail cannot be sent: config.toml has no [smtp]. Run "brainmail init".')
    account = config.imap[0] if config.imap else server
    username = _username(config, account) if server.username is None else server.username
    if has_secret_setting(server) or account is server:
        secret = partial(read_secret, server, username)
    else:
        secret = partial(read_secret, account, _username(config, account))
    ca_file = server.ca_file or (account.ca_file if account.host == server.host else None)
    return _endpoint("smtp", server, username, secret, ca_file)


def _smtp_server(config: Config) -> Server | None:
    provider = provider_of_server(config.imap[0]) if config.imap else None
    return config.smtp or (provider.smtp if provider else None)


def _username(config: Config, server: Server) -> str:
    return server.username or next(iter(config.me.addresses), "")


def _endpoint(
    protocol: Protocol,
    server: Server,
    username: str,
    secret: Callable[[], Secret],
    ca_file: str | None,
) -> Endpoint:
    provider = provider_of_server(server)
    if provider and not server.port and not server.security:
        usual = provider.imap if protocol == "imap" else provider.smtp
        server = usual.model_copy(update={"host": server.host.lower()})
    security = server.security or usual_security(protocol, server.port)
    port = server.port or USUAL_PORTS[protocol][security]
    return Endpoint(protocol, server.host, port, security, ca_file, provider, username, secret)


def usual_security(protocol: Protocol, port: int | None) -> Literal["tls", "starttls"]:
    return "starttls" if port in _STARTTLS_PORTS[protocol] else "tls"

"""Setting up a mail account: trying its logins, only then saving it, and the first digest."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from brainmail.accounts import vault
from brainmail.accounts.config_file import write_accounts
from brainmail.accounts.credentials import SECRET_KEYS, Secret, has_secret_setting
from brainmail.accounts.endpoints import (
    GMAIL,
    PROVIDERS,
    USUAL_PORTS,
    Protocol,
    Provider,
    imap_endpoint,
    provider_of_address,
    provider_of_server,
    usual_security,
)
from brainmail.accounts.faults import UntrustedCertificate
from brainmail.accounts.imap import check_imap
from brainmail.brain import Brain
from brainmail.config import FILE_NAME, Config, Imap, Me, Server, is_loopback, load_config
from brainmail.digest.daily import newest_saves
from brainmail.errors import UsageError
from brainmail.hashing import stable_id
from brainmail.library.due_table import priority_at
from brainmail.outgoing.smtp import check_smtp
from brainmail.progress import Progress, silent
from brainmail.sources.imap.aliases import Survey, survey

SECRETS_FOLDER = "secrets"
OUTLOOK_STEPS = """\
Register one, free, at https://entra.microsoft.com under App registrations > New registration:
  1. For its account types, choose any organisation's and personal Microsoft accounts.
  2. Under Authentication, turn on "Allow public client flows". It needs no secret or redirect.
  3. Copy its Application (client) ID."""
PROVIDER_NAMES = {provider.name.split()[0].lower(): provider for provider in PROVIDERS}

Settings = dict[str, Any]
# Is told why a server is not trusted, and returns the path of a certificate to trust, or "".
AskCertificate = Callable[[str], str]


class Setup:
    """One account as the answers so far describe it. Nothing is written before `save`."""

    def __init__(self, home: Path, *, start_over: bool = False) -> None:
        """Read the present config, or with `start_over` have `save` set its file aside."""
        self.path = home / FILE_NAME
        self.address = ""
        self._start_over = start_over
        self._old = Config() if start_over else load_config(home)
        self._accounts = list(self._old.imap)
        self._place = 0
        self.is_known = False  # whether the config has this account already
        self.tried: set[Protocol] = set()
        self._secret: Secret | None = None  # None while the config's own is to be used
        self._to_keep = ""  # the password or sign-in that was given
        self._servers: dict[Protocol, Settings] = {"imap": {}, "smtp": _settings(self._old.smtp)}

    @property
    def usual_address(self) -> str:
        return next(iter(self._old.me.addresses), "")

    def use_address(self, typed: str) -> None:
        """Choose the account: the config's own for this address, or else a further one."""
        try:
            self.address = Me(addresses=(typed,)).addresses[0]
        except ValidationError:
            raise UsageError("That is not an address. Write it as me@example.com.") from None
        self._place = _place_of(self.address, self._old)
        self.is_known = self._place < len(self._old.imap)
        if self.is_known:
            self._imap.update(_settings(self._old.imap[self._place]))

    def accounts_beside(self) -> list[str]:
        """Return the user names of the accounts that a new one would be added to."""
        others = () if self.is_known else self._old.imap
        return [imap_endpoint(self._old, account).username for account in others]

    def replace_accounts(self) -> None:
        """Make this account the only one."""
        self._accounts, self._place, self._servers["smtp"] = [], 0, {}

    @property
    def sends(self) -> bool:
        """Whether this account sends the mail, as only the first does."""
        return self._place == 0

    @property
    def _imap(self) -> Settings:
        return self._servers["imap"]

    @property
    def _provider(self) -> Provider | None:
        return provider_of_server(Imap(**self._imap))

    def guess_server(self, protocol: Protocol) -> bool:
        """Take a known provider's server, and return whether there was one to take.

        A server is never guessed twice: after a refusal, iCloud and aliases may need another name.
        """
        server = self._servers[protocol]
        provider = provider_of_address(self.address) if protocol == "imap" else self._provider
        if server or not provider:
            return False
        server |= _settings(getattr(provider, protocol))
        # Providers send only for a whole address.
        if protocol == "imap" or "@" not in self.username:
            server["username"] = self.address
        return True

    def server(self, protocol: Protocol) -> str:
        """Return the server so far as host or host:port, or "" if there is none."""
        server = self._servers[protocol]
        return ":".join(str(server[key]) for key in ("host", "port") if server.get(key))

    def use_server(self, protocol: Protocol, typed: str, choose: Callable[..., str]) -> None:
        """Take a provider's name or host:port. For an unusual port, `choose` picks a security."""
        server = self._servers[protocol]
        if provider := PROVIDER_NAMES.get(typed.lower()):
            server |= _settings(getattr(provider, protocol))
            return
        host, port = _host_and_port(typed)
        if port is not None and port not in USUAL_PORTS[protocol].values():
            choices = filter(
                None, dict.fromkeys([server.get("security"), "tls", "starttls", "none"])
            )
            allowed = [choice for choice in choices if choice != "none" or is_loopback(host)]
            server |= {"host": host, "port": port, "security": choose(*allowed)}
        elif typed != self.server(protocol):
            server |= {"host": host, "port": port, "security": usual_security(protocol, port)}

    @property
    def username(self) -> str:
        return str(self._imap.get("username", self.address))

    @username.setter
    def username(self, name: str) -> None:
        self._imap["username"] = name

    @property
    def hint(self) -> str | None:
        """What the provider wants for a password, if it is a known one."""
        return self._provider.hint if self._provider else None

    @property
    def token_command(self) -> str | None:
        """The command that the account gets its token from, if it has one."""
        return self._imap.get("token_command")

    def use_token_command(self, command: str) -> None:
        self._use_secret_from(token_command=command)

    @property
    def client_id(self) -> str | None:
        """The application so far if the account signs in at Microsoft, or None if it does not."""
        is_required = self._provider and self._provider.oauth_only
        return self._imap.get("client_id", "" if is_required else None)

    def sign_in(self, client_id: str, show: Callable[[str], object]) -> None:
        """Have the user sign in with a browser. `show` tells them where, and with what code."""
        from brainmail.accounts import outlook

        if not re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", client_id.lower()):
            raise UsageError(
                "That is not a client ID, which has 32 digits and letters in 5 groups."
            )
        self._use_secret_from(client_id=client_id)
        token, self._to_keep = outlook.sign_in(Imap(**self._imap), show)
        self._secret = Secret(token, is_token=True)

    def use_password(self, password: str) -> None:
        """Take a password. An empty one keeps that of a known account."""
        if self._provider is GMAIL:  # it shows an app password in groups of four
            password = "".join(password.split())
        if not (password or self.is_known):
            raise UsageError("A password is needed.")
        self._secret, self._to_keep = Secret(password) if password else None, password

    def try_login(self, protocol: Protocol, ask_certificate: AskCertificate) -> str:
        """Log in to a server, and return what to tell the user."""
        server = self._servers[protocol]
        self.tried.add(protocol)
        log_in = self._log_in_to_imap if protocol == "imap" else self._log_in_to_smtp
        try:
            return log_in()
        except UntrustedCertificate as error:
            if not (path := ask_certificate(str(error))):
                raise UsageError("No password was sent, since the server is not trusted.") from None
        trusted = server.get("ca_file")
        server["ca_file"] = str(Path(path.strip("'\"")).expanduser().absolute())
        try:
            return log_in()
        except UsageError:  # not a certificate: ask afresh next time
            server["ca_file"] = trusted
            raise

    def _log_in_to_imap(self) -> str:
        if self._provider and self._provider.folders:
            self._imap.setdefault("folders", self._provider.folders)
        config = self._config()
        folders = check_imap(config, config.imap[self._place], self._secret)
        names = ", ".join(folder.name for folder in folders)
        return f"Logged in to {self._imap['host']}. Notes will be read from {names}."

    def _log_in_to_smtp(self) -> str:
        smtp = self._servers["smtp"]
        check_smtp(self._config(), None if has_secret_setting(Server(**smtp)) else self._secret)
        return f"{smtp['host']} will send your digests."

    def survey(self) -> Survey:
        """Count the notes among the account's newest mails, and find likely other addresses."""
        config = self._config()
        return survey(config, config.imap[self._place], self._secret)

    def save(self) -> list[str]:
        """Keep the password, write the config, and return what to tell the user."""
        advice = self._keep_secret()
        if self._start_over:
            self.path.replace(self.path.with_suffix(".old"))
        write_accounts(self.path, self._old, self._config())
        return [f"Saved {self.path}.", *advice]

    def _config(self) -> Config:
        addresses, smtp = self._old.me.addresses, self._servers["smtp"]
        if not self.is_known:
            others = [known for known in addresses if known.lower() != self.address.lower()]
            addresses = (self.address, *others) if self.sends else (*others, self.address)
        accounts = list(self._accounts)
        accounts[self._place : self._place + 1] = [Imap(**self._imap)]
        me = self._old.me.model_copy(update={"addresses": addresses})
        return Config(me=me, imap=tuple(accounts), smtp=Server(**smtp) if smtp else None)

    def _keep_secret(self) -> list[str]:
        """Put what was given where later runs and the service find it, and say where that is."""
        if not self._to_keep:
            return []
        client_id = self._imap.get("client_id")
        what, source = ("sign-in", {"client_id": client_id}) if client_id else ("password", {})
        self._use_secret_from(**source)
        account = stable_id(self._imap["host"], self.username)[:12]
        file = self.path.parent.absolute() / SECRETS_FOLDER / account
        if vault.keep(Imap(**self._imap), self.username, self._to_keep):
            file.unlink(missing_ok=True)
            return [f"The {what} is in the system keyring."]
        self._imap["password_file"] = str(file)
        vault.keep(Imap(**self._imap), self.username, self._to_keep)
        return [f"This machine has no keyring, so the {what} is in {file}, for you alone to read."]

    def _use_secret_from(self, **source: str) -> None:
        for key in SECRET_KEYS:
            self._imap.pop(key, None)
        self._imap.update(source)


def picked(answer: str, offered: Sequence[str]) -> list[str]:
    """Return the addresses that an answer such as "1, 3", "all" or "none" means."""
    words = [word for word in re.split(r"[\s,;]+", answer.lower()) if word not in ("", "and")]
    if words in (["none"], ["no"], ["n"]):
        return []
    if words == ["all"]:
        return list(offered)
    known = {str(n): address for n, address in enumerate(offered, 1)} | {a: a for a in offered}
    if not all(word in known for word in words):
        raise UsageError(f'Answer with numbers from 1 to {len(offered)}, "all" or "none".')
    return list(dict.fromkeys(known[word] for word in words))


def add_addresses(home: Path, addresses: Sequence[str]) -> None:
    """Have mail from and to these addresses count as the user's own."""
    old = load_config(home)
    me = Me.model_validate(old.me.model_dump() | {"addresses": (*old.me.addresses, *addresses)})
    write_accounts(home / FILE_NAME, old, old.model_copy(update={"me": me}))


def send_first_digest(brain: Brain, *, progress: Progress = silent) -> bool:
    """Read the newest notes ahead of the backlog and mail them, if there are any."""
    if saves := newest_saves(brain.library):
        floor = priority_at(saves[0].saved_at)
        brain.dispatcher.work(model_lane=False, floor=floor, progress=progress)
    return not brain.digest_sender.send_first().is_empty


def _place_of(address: str, config: Config) -> int:
    """Return the index of the address's account, or the next free one."""
    for place, account in enumerate(config.imap):
        if imap_endpoint(config, account).username.lower() == address.lower():
            return place
    is_first = [known.lower() for known in config.me.addresses[:1]] == [address.lower()]
    return 0 if is_first else len(config.imap)


def _settings(server: Server | None) -> Settings:
    return server.model_dump(exclude_defaults=True) if server else {}


def _host_and_port(typed: str) -> tuple[str, int | None]:
    with suppress(ValueError):
        parts = urlsplit("//" + typed.rpartition("//")[2])
        if parts.hostname and parts.port != 0 and not set(typed) & set("@ "):
            return parts.hostname, parts.port
    raise UsageError("That is not a server. Write it as mail.example.com or mail.example.com:993.")

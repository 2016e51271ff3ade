"""Providers' habits at the login, played by a relay in front of a real Dovecot."""

import re
from datetime import timedelta

import pytest
import time_machine

from brainmail import clock
from brainmail.accounts import imap, pool
from brainmail.accounts.endpoints import OUTLOOK, imap_endpoint, smtp_endpoint
from brainmail.accounts.faults import LoginRefused, Throttled
from brainmail.config import Config
from brainmail.outgoing.smtp import check_smtp
from tests.support.dovecot import ME, Dovecot
from tests.support.relay import Relay
from tests.support.smtp import Smtp

PASSWORD = "pässwörd"


@pytest.fixture(scope="module")
def dovecot():
    with Dovecot(password=PASSWORD) as server:
        yield server


@pytest.fixture
def line(dovecot):
    with Relay(dovecot.plain_port) as relay:
        yield relay


@pytest.fixture
def log_in(dovecot, line):
    def check(password=PASSWORD):
        settings = dovecot.settings("none", port=line.port, password_command=f"echo {password}")
        config = Config(me={"addresses": [ME]}, imap=settings)
        return imap.check_imap(config, config.imap[0])

    return check


def attempts(line):
    return re.findall(rb"(?m)^\w+ (AUTHENTICATE|LOGIN) ", line.sent)


def test_a_refusal_of_plain_is_followed_by_login_on_a_new_connection(line, log_in):
    line.to_server = lambda chunk: chunk.replace(b"AUTHENTICATE PLAIN", b"AUTHENTICATE NONE")
    assert log_in()
    assert attempts(line) == [b"AUTHENTICATE", b"LOGIN"]
    assert line.received.count(b"* OK [CAPABILITY") == 2


def test_a_password_outside_ascii_needs_no_plain(line, log_in):
    line.to_client = lambda chunk: chunk.replace(b" AUTH=PLAIN", b"")
    assert log_in()
    assert attempts(line) == [b"LOGIN"]
    with pytest.raises(LoginRefused, match="refused the password"):
        log_in("fälsch")


def test_a_process_that_stays_up_logs_in_once_and_replaces_a_dead_line(line, log_in, monkeypatch):
    monkeypatch.setattr(imap, "PROBE_SECONDS", 1)
    with pool.staying_up():
        assert log_in() == log_in() == log_in()
        assert len(attempts(line)) == 1
        for number, end in enumerate((line.cut, line.silence), 2):
            end()
            assert log_in() == log_in()
            assert len(attempts(line)) == number


def minutes_of_attempts(attempt, count, fault, minutes):
    """Try each minute, and return the minutes at which the server was really asked."""
    asked = []
    with time_machine.travel(clock.now()) as traveller:
        for minute in range(minutes):
            before = count()
            with pytest.raises(fault):
                attempt()
            asked += [minute] * (count() > before)
            traveller.shift(timedelta(minutes=1))
    return asked


def test_a_refused_password_is_tried_ever_more_rarely_and_a_new_one_at_once(line, log_in):
    with pool.staying_up():
        asked = minutes_of_attempts(
            lambda: log_in("wrong"), lambda: len(line.sent), LoginRefused, 53
        )
        assert asked == [0, 1, 6, 21, 51]
        assert log_in()


def test_outlooks_throttling_names_its_fix_and_is_waited_out(line, log_in):
    said = rb"\1 BAD User is authenticated but not connected."
    line.to_client = lambda chunk: re.sub(rb"(?m)^(\w+) OK List completed.*\.", said, chunk)
    with pool.staying_up():
        assert minutes_of_attempts(log_in, lambda: len(line.sent), Throttled, 8) == [0, 1, 6]
        with pytest.raises(Throttled, match="Forwarding and IMAP"):
            log_in()


def test_smtp_that_outlook_turned_off_names_its_fix_and_is_not_pestered():
    with Smtp() as smtp, pool.staying_up():
        smtp.login_refusal = "535 5.7.139 SmtpClientAuthentication is disabled for the Mailbox."
        config = Config(me={"addresses": [ME]}, smtp=smtp.settings())
        asked = minutes_of_attempts(
            lambda: check_smtp(config), lambda: smtp.refused, LoginRefused, 8
        )
        assert asked == [0, 1, 6]
        with pytest.raises(LoginRefused, match="Authenticated SMTP"):
            check_smtp(config)


def test_a_providers_other_host_gets_its_ports_and_its_advice():
    config = Config(imap={"host": "imap-mail.outlook.com"}, smtp={"host": "smtp.office365.com"})
    incoming, outgoing = imap_endpoint(config, config.imap[0]), smtp_endpoint(config)
    assert (str(incoming), incoming.provider) == ("imap-mail.outlook.com:993", OUTLOOK)
    assert (str(outgoing), outgoing.security) == ("smtp.office365.com:587", "starttls")


def test_cron_backs_off_too_until_the_password_changes_or_a_poll_works(home, dovecot, line):
    def run_once(password, status):
        settings = dovecot.settings("none", port=line.port, password_command=f"echo {password}")
        home.configure(me={"addresses": [ME]}, imap=settings)
        before = len(attempts(line))
        said = home.run("run", "--once", status=status).stderr
        return len(attempts(line)) > before, said

    asked, said = run_once("wrong", 1)
    assert asked and "([AUTHENTICATIONFAILED] Authentication failed)" in said
    assert run_once("wrong", 1) == (False, said)
    assert run_once(PASSWORD, 0)[0]

    line.to_server = lambda chunk: re.sub(rb"AUTHENTICATE PLAIN|LOGIN ", b"AUTHENTICATE X", chunk)
    run_once(PASSWORD, 1)
    line.to_server = lambda chunk: chunk
    home.run("poll")
    assert run_once(PASSWORD, 0)[0]

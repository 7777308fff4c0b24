"""Mails sign-in links. This runs after the response, whose timing must tell nothing."""

import logging
import smtplib
import ssl
from collections.abc import Sequence
from datetime import timedelta
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from grader.feedback.catalogue import word
from grader.language import Language
from grader.people import credentials
from grader.web.service import Service

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 20
_PER_CONNECTION = 20


class Letter(NamedTuple):
    address: str
    name: str
    secret: str
    language: Language
    life: timedelta


def mail_on_request(service: Service, address: str, language: Language) -> None:
    with service.database.writing() as session:
        links = credentials.links_to_mail(session, address)
    send(service, [Letter(address, *link, language, credentials.MAILED_LIFE) for link in links])


def send(service: Service, letters: Sequence[Letter]) -> None:
    unsent = {letter.secret for letter in letters}
    try:
        for start in range(0, len(letters), _PER_CONNECTION):
            with _connect(service.settings.smtp_url) as server:
                for letter in letters[start : start + _PER_CONNECTION]:
                    try:
                        server.send_message(_compose(service, letter))
                        unsent.remove(letter.secret)
                    except (smtplib.SMTPRecipientsRefused, smtplib.SMTPNotSupportedError) as error:
                        log.error("the mail server refused a sign-in link: %s", error)
    except OSError as error:
        log.error("%d sign-in links could not be mailed: %s", len(unsent), error)
    if unsent:  # so that they do not count against the next request
        with service.database.writing() as session:
            credentials.withdraw_links(session, unsent)


def _connect(url: str) -> smtplib.SMTP:
    """A password is never sent in the clear."""
    parts, context = urlsplit(url), ssl.create_default_context()
    host, port = parts.hostname or "", parts.port or 0
    server: smtplib.SMTP
    if parts.scheme == "smtps":
        server = smtplib.SMTP_SSL(host, port, timeout=_TIMEOUT_SECONDS, context=context)
    else:
        server = smtplib.SMTP(host, port, timeout=_TIMEOUT_SECONDS)
        if parts.username or parts.scheme == "smtp+starttls":
            server.starttls(context=context)
    if parts.username:
        server.login(unquote(parts.username), unquote(parts.password or ""))
    return server


def _compose(service: Service, letter: Letter) -> EmailMessage:
    language, message = letter.language, EmailMessage()
    host = urlsplit(service.url).hostname
    message["From"] = service.settings.mail_from or f"grader@{host}"
    message["To"] = letter.address
    message["Subject"] = word("mail.subject", language)
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=host)
    life = word(f"mail.{'days' if letter.life.days else 'hour'}", language, days=letter.life.days)
    link = service.link(letter.secret)
    message.set_content(word("mail.body", language, name=letter.name, link=link, life=life))
    return message

"""Pages from templates, in which every value is escaped, and what follows a posted form."""

import functools
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

from babel.dates import format_datetime
from babel.numbers import format_decimal
from fastapi import Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from grader.courses.assignments import slug_from
from grader.errors import ExerciseError, InputError, NotFoundError
from grader.feedback import brief, catalogue, diagnosis, dialogue, pytest_ids, repeats
from grader.feedback.svg_picture import draw_svg
from grader.feedback.terminal import look
from grader.judging.verdict import Diagnosis, Message
from grader.language import Language
from grader.review.groups import RAISED, grouping_when
from grader.store.models import Role
from grader.text import clean, count
from grader.web.access import Visit, set_cookie

_NOTICE_COOKIE = "grader_notice"
_LOCALES = {Language.EN: "en_GB", Language.NL: "nl_BE"}


@pass_context
def _word(context: Context, key: str, **values: object) -> str:
    return catalogue.word(key if "." in key else f"page.{key}", context["language"], **values)


@pass_context
def _number(context: Context, value: float | None) -> str:
    return (
        "–" if value is None else format_decimal(value, "#,##0.##", _LOCALES[context["language"]])
    )


@pass_context
def _moment(context: Context, value: datetime, seconds: bool = False) -> Markup:
    """In the course's time zone. On a student's pages, a script then puts it in their own."""
    course = getattr(context["visit"], "course", None)
    zone = ZoneInfo(course.time_zone if course else "UTC")
    form = "EEE d MMM y, HH:mm:ss z" if seconds else "EEE d MMM y, HH:mm z"
    text = format_datetime(value, form, zone, _LOCALES[context["language"]])
    tag = Markup('<time datetime="{}"{}>{}</time>')
    return tag.format(value.isoformat(timespec="seconds"), " data-seconds" if seconds else "", text)


@pass_context
def _said(context: Context, message: Message) -> Markup:
    pytest_id = pytest_ids.pytest_id_in(message)

    def as_code(text: str) -> Markup:
        if text == pytest_id:
            return Markup('<q title="{}">{}</q>').format(text, pytest_ids.in_words(text))
        return Markup("<code>{}</code>").format(text)

    spans = catalogue.spans(message, context["language"])
    return Markup().join(as_code(text) if is_code else text for text, is_code in spans)


def _with_code(text: str) -> Markup:
    """For a sentence that a terminal shows too, with its code between backticks."""
    parts = enumerate(re.split(r"`([^`]+)`", text))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in parts)


@pass_context
def _typed(context: Context, action: str, name: str, default: object = "") -> object:
    """What a field held when its form was refused."""
    visit: Visit = context["visit"]
    if visit.error and unquote(action) == visit.request.scope["path"]:
        return visit.form.raw(name)
    return "" if default is None else default


@pass_context
def _for_a_field(context: Context, value: datetime | None) -> str:
    zone = ZoneInfo(context["visit"].course.time_zone)
    return f"{value.astimezone(zone):%Y-%m-%dT%H:%M}" if value else ""


def _as_words(id_: str) -> str:
    """A known mistake is named as its function or its class is."""
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", id_).capitalize()


def _in_language(function: Callable[[Any, Language], Any]) -> Callable[..., Any]:
    return pass_context(lambda context, value: function(value, context["language"]))


_templates = Environment(
    loader=PackageLoader("grader.web"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"t": _word, "typed": _typed, "count": count, "Role": Role, "RAISED": RAISED}
_templates.filters |= {
    "number": _number,
    "moment": _moment,
    "for_a_field": _for_a_field,
    "said": _said,
    "with_code": _with_code,
    "around_difference": catalogue.around_difference,
    "symbol": lambda status: look(status)[0],
    "place": _in_language(catalogue.place),
    "rows": _in_language(catalogue.example_rows),
    "explanation": _in_language(diagnosis.explanation),
    "where_messages": lambda where: diagnosis.where_messages(Diagnosis(where=where)),
    "when": _in_language(diagnosis.when_message),
    "grouping_when": grouping_when,
    "dialogues": dialogue.dialogues,
    "pieces": dialogue.pieces_shown,
    "told_earlier": repeats.told_earlier,
    "visible": _in_language(dialogue.visible),
    "case_in_brief": brief.case_in_brief,
    "outcome_in_brief": brief.outcome_in_brief,
    "as_words": _as_words,
    "svg": _in_language(lambda picture, language: Markup(draw_svg(picture, language))),
}


def page(visit: Visit, template: str, /, translated: bool = False, **values: object) -> Response:
    """Pages for students are `translated`; those for staff are in English."""
    notice = unquote(visit.request.cookies.get(_NOTICE_COOKIE, ""))
    language = visit.language if translated else Language.EN
    shared = {"visit": visit, "url": visit.url, "language": language, "translated": translated}
    html = _templates.get_template(f"{template}.html").render(shared | values, notice=notice)
    response = HTMLResponse(html.encode(errors="replace"))
    if notice:
        set_cookie(visit.request, response, _NOTICE_COOKIE, "", 0)
    return response


def redirect(visit: Visit, url: str, notice: str = "") -> Response:
    response = RedirectResponse(url, 303)
    if notice:
        set_cookie(visit.request, response, _NOTICE_COOKIE, quote(notice[:400], ""), 60)
    return response


def download(content: bytes, name: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, '')}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})


def download_name(visit: Visit, ending: str) -> str:
    """A file with only one section must not pass for the whole class's."""
    names = (
        [visit.course.slug, visit.assignment.slug]
        if hasattr(visit, "assignment")
        else [visit.course.slug]
    )
    names += [slug_from(visit.section.name)] if visit.section else []
    return "-".join([*names, ending])


def as_sentence(error: Exception) -> str:
    """An error's words, which on the command line follow a colon. A file's name keeps its case."""
    text = clean(str(error))
    start = text[:1].upper() if text.partition(" ")[0].isalpha() else text[:1]
    return start + text[1:] + ("" if text.endswith((".", "?")) else ".")


def returning_to(
    back: Callable[[Visit], Response],
) -> Callable[[Callable[[Visit], str | Response]], Callable[[Visit], Response]]:
    """For a form's handler, which returns a notice for the page `back`, or a response of its own.

    If it refuses the form, `back` is shown with the reason and with what was typed.
    """

    def decorate(handle: Callable[[Visit], str | Response]) -> Callable[[Visit], Response]:
        @functools.wraps(handle)
        def handler(visit: Visit) -> Response:
            try:
                outcome = handle(visit)
            except NotFoundError:
                raise
            except (InputError, ExerciseError) as error:
                visit.error = as_sentence(error)
                outcome = back(visit)
                outcome.status_code = 422
            if isinstance(outcome, str):
                return redirect(visit, visit.url(back.__name__), outcome)
            return outcome

        return handler

    return decorate

"""Puts the web service together."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles

from grader.web import monitoring
from grader.web.api import adjustments, folders, people
from grader.web.api import assignment_setup as setup_api
from grader.web.api import help as help_api
from grader.web.api import regrades as regrades_api
from grader.web.api import routes as api
from grader.web.api import sets as sets_api
from grader.web.api.access import PREFIX
from grader.web.gate import Gate
from grader.web.pages import (
    administration,
    amendments,
    assignment_setup,
    class_review,
    courses,
    deep_linking,
    drafts,
    exams,
    gradebook,
    help,
    invigilating,
    joining,
    launching,
    marking,
    near_misses,
    oidc,
    platform_setup,
    regrades,
    roster,
    rubric,
    second_looks,
    sections,
    signing_in,
    similarity,
    student_review,
    work,
)
from grader.web.problems import explain_errors
from grader.web.service import Service

_PAGES = (
    signing_in,
    oidc,
    courses,
    joining,
    roster,
    work,
    help,
    exams,
    invigilating,
    sections,
    assignment_setup,
    drafts,
    class_review,
    student_review,
    marking,
    rubric,
    near_misses,
    amendments,
    second_looks,
    similarity,
    regrades,
    gradebook,
    launching,
    deep_linking,
    administration,
    platform_setup,
    monitoring,
)
_API = (api, regrades_api, help_api, sets_api, setup_api, people, adjustments, folders)


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="grader",
        version="1",
        description=api.__doc__ or "",
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=None,  # both load their scripts from another site
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.service = service
    routes = [route for module in _PAGES for route in module.router.routes]
    app.state.paths = {route.name: route.path for route in routes if isinstance(route, APIRoute)}
    # A request is tried against each route in turn, so those that take submissions come first.
    for module in sorted((*_PAGES, *_API), key=lambda module: module not in (api, work)):
        app.include_router(module.router, include_in_schema=module in _API)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"), "static")
    app.add_middleware(Gate)
    explain_errors(app)
    return app

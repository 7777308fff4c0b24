"""Open edX's own LTI platform, `lti-consumer-xblock`, on loopback, with one course component.

Its launches, deep linking, tokens, roster and scores are the real ones. What it asks of the rest of
Open edX (the component, the users and the gradebook) is supplied here.

Run it in the environment of `requirements.lock`, in an empty folder:

    python server.py PORT TOOL_URL TOOL_KEYS_URL
"""

import sys
from types import SimpleNamespace

import django
from django.conf import settings
from django.core.management import call_command
from django.http import HttpResponseRedirect, JsonResponse
from django.urls import include, path

COURSE = "course-v1:Uni+CS1+2030"
COMPONENT = "block-v1:Uni+CS1+2030+type@lti_consumer+block@exercise"
# A launch has only the last of someone's roles, and the roster has them all.
ROLES = {
    "prof": ["instructor"],
    "ann": ["student"],
    "bob": ["student"],
    "moderator": ["student", "Community TA"],
}
USER_IDS = {name: number for number, name in enumerate(ROLES, 1)}

urlpatterns = []


class Component:
    """The graded block in the course, which keeps what is published to the gradebook."""

    display_name = "Exercise"
    weight = 20
    has_score = True
    start = due = None
    lti_1p3_passport_id = ""
    scope_ids = SimpleNamespace(usage_id=COMPONENT)

    def __init__(self):
        self.grades = {}

    def is_past_due(self):
        return False

    def max_score(self):
        return self.weight

    def set_user_module_score(self, user, share, maximum, _comment):
        self.grades[user] = share * maximum


def external_id(name):
    return f"external-{name}"


def without_a_user(respond):
    """Middleware, in place of Open edX's sign-in."""

    def middleware(request):
        request.user = None
        return respond(request)

    return middleware


def start_django(url):
    settings.configure(
        SECRET_KEY="for tests only",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        INSTALLED_APPS=[
            "django.contrib.auth",
            "django.contrib.contenttypes",
            "config_models",
            "rest_framework",
            "waffle",
            "lti_consumer",
        ],
        MIDDLEWARE=[
            "edx_django_utils.cache.middleware.RequestCacheMiddleware",
            f"{__name__}.without_a_user",
        ],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "openedx.db"}},
        TEMPLATES=[
            {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}
        ],
        DEBUG_PROPAGATE_EXCEPTIONS=True,
        LMS_ROOT_URL=url,
        PLATFORM_NAME="Open edX",
        SERVICE_VARIANT="lms",
        FEATURES={},
        USAGE_ID_PATTERN=r"(?P<usage_id>[^/]+)",
    )
    django.setup()
    call_command("migrate", verbosity=0)


def stand_in_for_the_rest(component):
    """`compat` is the one module through which the platform reaches the rest of Open edX."""
    from lti_consumer.plugin import compat, views

    def members(_course):
        return {
            number: {
                "id": number,
                "name": name.title(),
                "email": f"{name}@example.org",
                "roles": list(ROLES[name]),
            }
            for name, number in USER_IDS.items()
        }

    def external_ids(_users):
        return {
            number: SimpleNamespace(external_user_id=external_id(name))
            for name, number in USER_IDS.items()
        }

    compat.load_enough_xblock = compat.load_block_as_user = lambda _location: component
    compat.save_xblock = lambda _block: None
    compat.user_has_studio_write_access = lambda _user, _course: True
    compat.get_course_members = members
    compat.merge_course_forum_roles = lambda _course, _members: None  # ROLES has them already
    compat.batch_get_or_create_externalids = external_ids
    compat.get_user_from_external_user_id = {external_id(name): name for name in ROLES}.get
    views.get_lti_pii_sharing_state_for_course = lambda _course: True


def configure_component(tool_url, tool_keys_url):
    """As a course's author does in Studio."""
    from lti_consumer.models import Lti1p3Passport, LtiConfiguration
    from opaque_keys.edx.keys import UsageKey

    return LtiConfiguration.objects.create(
        location=UsageKey.from_string(COMPONENT),
        version=LtiConfiguration.LTI_1P3,
        config_store=LtiConfiguration.CONFIG_ON_DB,
        lti_1p3_passport=Lti1p3Passport.objects.create(lti_1p3_tool_keyset_url=tool_keys_url),
        lti_1p3_oidc_url=f"{tool_url}/lti/login",
        lti_1p3_launch_url=f"{tool_url}/lti/launch",
        lti_advantage_deep_linking_enabled=True,
        lti_advantage_deep_linking_launch_url=f"{tool_url}/lti/launch",
        lti_advantage_enable_nrps=True,
    )


def pages(url, configuration, component):
    """The platform's own, and three that stand for what people see and click in Open edX."""
    from lti_consumer.data import Lti1p3LaunchData

    def registration(_request):
        api, passport = f"{url}/api/lti_consumer/v1", configuration.lti_1p3_passport
        return JsonResponse(
            {
                "name": "Open edX",
                "issuer": url,
                "client_id": passport.lti_1p3_client_id,
                "deployments": "1",
                "login_url": f"{api}/launch/",
                "token_url": f"{api}/token/{passport.passport_id}",
                "keys_url": f"{api}/public_keysets/{passport.passport_id}",
            }
        )

    def click(_request, name, message_type):
        picked = configuration.ltidlcontentitem_set.first()
        launch = Lti1p3LaunchData(
            message_type=message_type,
            config_id=configuration.config_id,
            resource_link_id=COMPONENT,
            deep_linking_content_item_id=picked.id if picked else None,
            context_id=COURSE,
            context_label=COURSE,
            context_title="Programming",
            user_id=USER_IDS[name],
            external_user_id=external_id(name),
            user_role=ROLES[name][-1],
            name=name.title(),
            email=f"{name}@example.org",
        )
        return HttpResponseRedirect(configuration.get_lti_consumer().prepare_preflight_url(launch))

    return [
        path("api/", include("lti_consumer.plugin.urls")),
        path("registration", registration),
        path("click/<name>/<message_type>", click),
        path("gradebook", lambda _request: JsonResponse(component.grades)),
    ]


def main(port, tool_url, tool_keys_url):
    url, component = f"http://127.0.0.1:{port}", Component()
    start_django(url)  # nothing of the platform can be imported before this
    stand_in_for_the_rest(component)
    urlpatterns.extend(pages(url, configure_component(tool_url, tool_keys_url), component))
    call_command("runserver", f"127.0.0.1:{port}", "--noreload", "--skip-checks")


if __name__ == "__main__":
    main(*sys.argv[1:])

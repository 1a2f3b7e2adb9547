"""Django settings. All that an operator may change comes from the environment."""

from datetime import timedelta
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from csp.constants import NONE, SELF

from annotator.server import environment
from annotator.server.startup import data_folder, secret_key_file

DATA_FOLDER = data_folder()
PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates and static files inside the package; a checkout has them at its root.
ASSETS = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parent
# For the API's documentation page. As an installed app, it would load pydantic in every worker and command.
NINJA = Path(str(cast(ModuleSpec, find_spec("ninja")).origin)).parent

DEBUG = False
SECRET_KEY = secret_key_file().read_text() if secret_key_file().exists() else ""

PUBLIC = environment.public_address()
PUBLIC_URL = PUBLIC.geturl()
FORCE_SCRIPT_NAME = PUBLIC.path or None
# The `PublicAddress` middleware checks the host instead, as no list can say "any address on my network".
ALLOWED_HOSTS = ["*"]
OWN_NAMES = [PUBLIC.hostname] if PUBLIC_URL else []
CSRF_FAILURE_VIEW = "annotator.server.addresses.refuse_form"
SESSION_COOKIE_NAME = "gainsay_session"
CSRF_COOKIE_NAME = "gainsay_csrf"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = PUBLIC.path or "/"
if PUBLIC.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    # The proxy ends TLS and redirects to it (W008), and other sites in the domain are not ours to bind.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W008", "security.W021"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "corpus",
    "annotator.teams",
    "annotator.jobs",
    "annotator.training",
    "annotator.review",
    "annotator.quality.audit",
    "annotator.quality.planner",
    "annotator.llm",
    "annotator.documents.themes",
    "annotator.purposes.find",
]
MIDDLEWARE = [
    "annotator.server.addresses.PublicAddress",
    "annotator.server.addresses.api_on_demand",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotator.server.refusals.ShowRefusals",
    "axes.middleware.AxesMiddleware",
]
DATA_UPLOAD_MAX_MEMORY_SIZE = None  # `annotator.server.web` refuses a large body before it has arrived.
ROOT_URLCONF = "annotator.urls"
API_URLCONF = "annotator.api.urls"
APPEND_SLASH = False
FORM_RENDERER = "annotator.forms.FormRenderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates", NINJA / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "annotator.template_library",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotator.template_library.purpose_in_context",
            ],
        },
    }
]

# Connections are renewed now and then, as one to SQLite reads the planner's statistics only once.
DATABASES = {
    "default": {**environment.database(DATA_FOLDER), "CONN_MAX_AGE": 120, "CONN_HEALTH_CHECKS": True}
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STATIC_URL = f"{PUBLIC.path}/static/"
STATICFILES_DIRS = [ASSETS / "static", NINJA / "static"]
WHITENOISE_USE_FINDERS = True
STORAGES = {
    "default": environment.file_storage(DATA_FOLDER),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
AXES_FAILURE_LIMIT = "annotator.teams.throttle.failure_limit"
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "teams/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

OPENID = environment.openid_provider()
if OPENID:
    INSTALLED_APPS += [
        "allauth",
        "allauth.account",
        "allauth.socialaccount",
        "allauth.socialaccount.providers.openid_connect",
    ]
    MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [OPENID], "OAUTH_PKCE_ENABLED": True}}
    SOCIALACCOUNT_ADAPTER = "annotator.teams.openid.ExistingAccountsOnly"
    SOCIALACCOUNT_OPENID_CONNECT_URL_PREFIX = ""
    SOCIALACCOUNT_ONLY = True
    ACCOUNT_EMAIL_VERIFICATION = "none"

REDIS_URL = environment.address("REDIS_URL", "redis", "rediss", has_password=True).geturl()
# A model's name, a folder that holds it, or "off". Empty means the one that suits each project.
EMBEDDINGS = environment.text("GAINSAY_EMBEDDINGS")
ENCODERS = [name.strip() for name in environment.text("GAINSAY_ENCODERS").split(",") if name.strip()]
LLM = environment.llm()

TIME_ZONE = "UTC"
USE_I18N = False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "class": "annotator.server.logs.DiscreetFormatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "filters": {"no_outages": {"()": "annotator.server.logs.NoOutages"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR", "filters": ["no_outages"]},
        "waitress.queue": {"level": "ERROR"},
        # It would log what was typed as a name, which is at times a password.
        "axes": {"level": "ERROR"},
    },
}

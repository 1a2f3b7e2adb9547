"""The product's settings on a throwaway data folder. DATABASE_URL, if set, is used."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("GAINSAY_")]:
    del os.environ[name]
os.environ["GAINSAY_DATA"] = tempfile.mkdtemp(prefix="gainsay-tests-")
os.environ["GAINSAY_EMBEDDINGS"] = "off"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # A test may import ONNX Runtime before the engine does.
atexit.register(shutil.rmtree, os.environ["GAINSAY_DATA"], ignore_errors=True)

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATA_FOLDER, DATABASES  # noqa: E402

SECRET_KEY = "for tests only"
WHITENOISE_AUTOREFRESH = True  # Or each new client would list all the static files.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in use: threads cannot share a database in memory the same way.
    DATABASES["default"]["TEST"] = {"NAME": DATA_FOLDER / "test.sqlite3"}

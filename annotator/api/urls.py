"""Every address: the API's, and the pages' that it links to. `annotator.server.addresses` chooses these."""

from django.conf import settings
from django.urls import include, path

from annotator.api.root import api

urlpatterns = [path("api/v1/", api.urls), path("", include(settings.ROOT_URLCONF))]

import pytest

from annotator.celery import broker_trouble, lane_app
from tests.services import SecureRedis


@pytest.fixture(scope="module")
def redis():
    with SecureRedis() as redis:
        yield redis


@pytest.mark.parametrize(
    ("address", "trouble"),
    [
        ("127.0.0.1:{port}/0", "self-signed certificate"),
        ("localhost:{port}/0?ssl_ca_certs={certificate}", "Hostname mismatch"),
        ("127.0.0.1:{port}/0?ssl_ca_certs={certificate}", None),
    ],
)
def test_rediss_needs_a_trusted_certificate_for_that_host(redis, settings, address, trouble):
    settings.REDIS_URL = "rediss://" + address.format(
        port=redis.port, certificate=redis.folder / "certificate"
    )
    found = broker_trouble(lane_app("quick", 1))
    assert trouble in found if trouble else found == ""

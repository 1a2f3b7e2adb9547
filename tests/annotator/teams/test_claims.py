import pytest

from annotator.teams.claims import verified_address

OWN, OTHERS = {"email": "own@example.org"}, {"email": "other@example.org"}


@pytest.mark.parametrize(
    ("userinfo", "id_token", "is_verified"),
    [
        (OWN | {"email_verified": True}, {}, True),
        (OWN, OWN | {"email_verified": "true"}, True),
        (OWN | {"email_verified": "false"}, {}, False),
        # Microsoft Entra, with and without the optional claim.
        (OWN, OWN | {"xms_edov": True}, True),
        (OWN, OWN | {"xms_edov": False}, False),
        (OWN, OWN | {"preferred_username": OWN["email"], "upn": OWN["email"]}, False),
        # A mark vouches for no address but the one beside it, and overrules no refusal.
        (OTHERS, OWN | {"xms_edov": True}, True),
        (OTHERS, {"xms_edov": True}, False),
        (OWN | {"email_verified": False}, OWN | {"xms_edov": True}, False),
    ],
)
def test_only_an_address_that_the_provider_vouches_for_counts(userinfo, id_token, is_verified):
    assert verified_address({"userinfo": userinfo, "id_token": id_token}) == OWN["email"] * is_verified

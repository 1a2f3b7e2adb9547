"""What an OpenID Connect provider says of a person."""

from typing import Any


def verified_address(answers: dict[str, Any]) -> str:
    """The address that the provider vouches for, or "". A mark counts only for the address beside it.

    Microsoft Entra sends no `email_verified`, and its `email` may be anything that was typed. Its optional
    claim `xms_edov`, in the ID token alone, says that the owner of the address's domain has been verified.
    """
    both = [answers.get(part) or {} for part in ("userinfo", "id_token")]
    for mark in ("email_verified", "xms_edov"):
        for claims in both:
            if mark in claims:
                return str(claims.get("email") or "") if str(claims[mark]).lower() in ("true", "1") else ""
    return ""

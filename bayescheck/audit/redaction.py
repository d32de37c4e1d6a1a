"""Keep keys out of what we write."""

import os
import re

_SECRET = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 8  # anything shorter is a placeholder, and may be an ordinary word


def without_secrets(text: str) -> str:
    """The text less any key from the environment, which a server may echo in a reply or error."""
    secrets = (value.strip() for name, value in os.environ.items() if _SECRET.search(name))
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[secret]")
    return re.sub(r"(?<=://)[^/@\s]+@", "[secret]@", text)

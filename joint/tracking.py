"""How runs reach wandb."""

import os
from typing import Any


def wandb_settings() -> dict[str, Any]:
    """Online for a user who has logged in, else offline: wandb would otherwise stop to ask."""
    import wandb
    from requests.utils import get_netrc_auth

    host = os.environ.get("WANDB_BASE_URL") or wandb.Settings().base_url
    key = os.environ.get("WANDB_API_KEY") or os.environ.get("WANDB_IDENTITY_TOKEN_FILE") or get_netrc_auth(host)
    return {
        "mode": os.environ.get("WANDB_MODE") or ("online" if key else "offline"),
        "project": os.environ.get("WANDB_PROJECT", "joint"),
    }

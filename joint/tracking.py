"""How runs reach wandb."""

import netrc
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


def wandb_settings(logs_text: bool = False) -> dict[str, Any]:
    """Online for a user who has logged in, else offline: wandb would otherwise stop to ask.

    wandb also copies the console, where a message may name a document or quote it. That needs `logs_text`.
    """
    return {
        "mode": os.environ.get("WANDB_MODE") or ("online" if _is_logged_in() else "offline"),
        "project": os.environ.get("WANDB_PROJECT", "joint"),
        "settings": {} if logs_text else {"console": "off"},
    }


def _is_logged_in() -> bool:
    import wandb

    if os.environ.get("WANDB_API_KEY") or os.environ.get("WANDB_IDENTITY_TOKEN_FILE"):
        return True
    settings = wandb.Settings()
    settings.update_from_system_settings()  # `wandb login --host` leaves its server there
    server = urlsplit(os.environ.get("WANDB_BASE_URL") or settings.base_url).netloc  # with its port, as wandb files it
    files = [os.environ["NETRC"]] if os.environ.get("NETRC") else ["~/.netrc", "~/_netrc"]
    for file in (Path(file).expanduser() for file in files):
        try:
            return netrc.netrc(file).authenticators(server) is not None
        except (OSError, netrc.NetrcParseError):
            continue
    return False

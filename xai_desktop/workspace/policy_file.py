"""Which lending policy was last used with a model, and where it is kept."""

import hashlib
from functools import cached_property
from pathlib import Path

from xai_desktop.lending.policy import example_policy
from xai_desktop.paths import user_folder
from xai_desktop.workspace.document import policy_subject
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.preferences import Preferences


class PolicyFile:
    def __init__(self, preferences: Preferences, pairing: Pairing) -> None:
        self._subject, self._example = policy_subject(pairing), pairing.source.example
        self._preferences = preferences

    @cached_property
    def home(self) -> Path:
        """For a policy with no file of its own. It hashes, so a worker asks for it first."""
        digest = hashlib.sha256(ascii(self._subject).encode()).hexdigest()
        return user_folder() / f"policy-{digest[:16]}.toml"

    def path(self) -> Path | None:
        """The remembered one, or else the example's."""
        remembered = self._preferences.text(self.home.stem)
        return Path(remembered) if remembered else example_policy(self._example)

    def remember(self, path: Path) -> None:
        self._preferences.update(**{self.home.stem: str(path)})

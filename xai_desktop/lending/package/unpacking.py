"""A private folder for a package's model files, for as long as the package is open."""

from collections.abc import Callable
from pathlib import Path

from xai_desktop.errors import XaiError
from xai_desktop.files.private_folder import PrivateFolder, is_portable


class Unpacked(PrivateFolder):
    user: Callable[[], None] | None = None  # stops the process that runs in it

    def write(self, name: str, content: bytes) -> Path:
        if not is_portable(name):
            raise XaiError(
                "A package cannot hold a file called “{name}”, which not every computer can store. "
                "Rename the file, and make the package again.",
                name=name.partition("/")[2],
            )
        path = self.path / name
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
        except OSError as error:
            raise XaiError(
                "The package's model could not be unpacked ({strerror}). Check that “{path}” has "
                "room.",
                strerror=error.strerror,
                path=self.path.parents[1],
            ) from error
        return path

    def close(self) -> None:
        if self.user:
            self.user()
        super().close()

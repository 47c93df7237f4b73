"""A damaged package or key gives a message, even if someone has signed the damage."""

import io
import zipfile

from tests.damage import check_damaged
from tests.lending import bank
from tests.lending.package.test_stored import STORED
from xai_desktop.lending.comparison_file import read_group
from xai_desktop.lending.package import open_package
from xai_desktop.lending.package.archive import sealed
from xai_desktop.lending.signing import make_key, read_key


def test_a_package_that_was_signed_damaged(tmp_path):
    key = make_key(tmp_path / "key")

    def use(path):
        try:
            with zipfile.ZipFile(io.BytesIO(content := path.read_bytes())) as archive:
                content = sealed({name: archive.read(name) for name in archive.namelist()}, key)
        except Exception:  # it is opened as it is
            pass
        open_package(content).close()

    check_damaged(tmp_path / "bank.xaipack", STORED.read_bytes(), use, 8)


def test_a_key(tmp_path):
    make_key(tmp_path / "key", "Head office")
    check_damaged(tmp_path / "copy", (tmp_path / "key").read_bytes(), read_key, 15)


def test_a_comparison_group(tmp_path):
    """It has a checksum, so one that is read is the one that was written."""
    whole = bank.STORED / "comparison-1.json"

    def read(path):
        assert read_group(path).group.to_dict() == read_group(whole).group.to_dict()

    check_damaged(tmp_path / "comparison.json", whole.read_bytes(), read)

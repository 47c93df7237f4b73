"""A report is in the window's language, and says so."""

import io
import re
import zipfile
from pathlib import Path

import pytest

from tests.languages import install, install_bracketed
from tests.lending import bank, letters
from tests.lending.audit import laptops
from tests.lending.register.branch import varied
from xai_desktop.lending.register.store import Register
from xai_desktop.ui.documents.audit_report import audit_report
from xai_desktop.ui.documents.decision_report import decision_report
from xai_desktop.ui.documents.letter import copies_of
from xai_desktop.ui.documents.manuscript import Heading, TextTable
from xai_desktop.ui.documents.report import encoded_report

PAGE = "Page {page} of {pages}"


def word_parts(work):
    content = encoded_report(decision_report(work), Path("report.docx"))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}


@pytest.mark.parametrize(
    ("language", "marks"),
    [
        ("de", ['w:val="de-DE"']),
        ("pt_PT", ['w:val="pt-PT"']),
        ("zh", ['w:eastAsia="zh-CN"', 'w:eastAsia="Microsoft YaHei"']),
    ],
)
def test_a_report_declares_its_language(language, marks):
    install(language, {PAGE: "{pages} | {page}"})
    parts = word_parts(work := bank.casework())
    defaults = re.search(r"(?s)<w:docDefaults>.*</w:docDefaults>", parts["word/styles.xml"])[0]
    assert [mark for mark in marks if mark not in defaults] == []
    assert re.findall(r'w:instr="(\w+)"', parts["word/footer1.xml"]) == ["NUMPAGES", "PAGE"]
    page = encoded_report(decision_report(work), Path("report.html")).decode()
    assert f'<html lang="{language.replace("_", "-")}">' in page


def test_an_audit_has_its_headings_and_days_in_the_windows_language(tmp_path):
    varied(path := tmp_path / "register.sqlite")
    install_bracketed("de")
    report = audit_report(laptops.audited(Register(path), start="2026-03-01", today="2030-01-01"))
    assert report.title == "⟦Audit of lending decisions: ⟦from 01.03.2026⟧⟧"
    words = [each.text for each in report if isinstance(each, Heading)]
    words += [title for each in report if isinstance(each, TextTable) for title in each.head]
    assert [each for each in words if not each.startswith("⟦")] == [path.name]


def test_a_letter_is_set_in_the_type_of_its_own_language():
    def families(language):
        [pages] = copies_of(letters.letter("declined", who={"language": language}))
        return pages._text.defaultFont().families()

    chinese, english = families("zh"), families("en")
    assert len(chinese) > len(english)
    install("zh", {})
    assert (families("zh"), families("en")) == (chinese, english)

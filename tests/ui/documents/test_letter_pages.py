import re
import unicodedata
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pypdfium2
import pytest
from PIL import Image

from tests.lending import bank, letters
from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.ui.documents.letter import copies_of, font_warning, save_steps
from xai_desktop.ui.documents.pages import Pages, can_print, pdf_steps
from xai_desktop.workspace.disk import write_file


@pytest.fixture
def saved(qapp, tmp_path):
    def saved(*letters):
        assert last(save_steps(letters, tmp_path / "letter.pdf")) == []
        return pypdfium2.PdfDocument((tmp_path / "letter.pdf").read_bytes())

    return saved


def text_of(page):
    return " ".join(page.get_textpage().get_text_range().split())


def needs_font(text):
    if not all(map(can_print, text)):
        pytest.skip(f"no installed font has “{text}”: install fonts-noto-core and fonts-noto-cjk")


@pytest.mark.parametrize(("paper", "points"), [("A4", (595, 842)), ("Letter", (612, 792))])
def test_a_letter_is_real_text_inside_the_margins_of_its_paper(saved, paper, points):
    work = bank.casework(template="us", who={"name": "<b>x</b> {{7*7}} =1+1"})
    pages = saved(replace(work.letter, paper=paper))
    text = " ".join(map(text_of, pages))
    for words in ("<b>x</b> {{7*7}} =1+1", "The loan is too large", "$36,000", "2 Example Street"):
        assert words in text
    for page in pages:
        assert page.get_size() == pytest.approx(points, abs=1)
        assert "DRAFT" in text_of(page)
        ink = np.array(page.render().to_pil().convert("L")) < 128
        assert ink.any()
        assert not ink[:, :54].any()
        assert not ink[:, -54:].any()


def test_a_signed_letter_has_no_mark(saved):
    (page,) = saved(bank.casework(reviewer="Officer 1", signed="2026-03-04").letter)
    assert "DRAFT" not in text_of(page)


@pytest.mark.parametrize("words", ["Đơn vay bị từ chối", "贷款申请未获批准"])
def test_other_scripts_are_printed_as_text(saved, words):
    needs_font(words)
    (page,) = saved(bank.casework(reason=words).letter)
    assert words in unicodedata.normalize("NFKC", text_of(page))


def test_an_arabic_letter_starts_at_the_right(saved):
    needs_font("مسودة")
    page = saved(bank.casework(template=str(bank.STORED / "template-1.toml")).letter)[0]
    ink = np.array(page.render().to_pil().convert("L")) < 128
    assert ink[:, 400:].sum() > 5 * ink[:, :200].sum()
    assert set("الدخل") <= set(unicodedata.normalize("NFKC", text_of(page)))


def test_a_character_that_no_font_has_is_named(qapp):
    unassigned = "\u0378"
    assert "U+0378" in font_warning(Pages(f"é {unassigned}\u2068", "A4").unprintable())
    assert font_warning(Pages("é\u2068\u00a0", "A4").unprintable()) == ""


def test_a_document_reads_no_file_that_it_names(qapp, tmp_path):
    Image.new("RGB", (300, 300), "red").save(picture := tmp_path / "red.png")
    html = f'<img src="{picture}"><img src="{picture.as_uri()}"><p>Text</p>'
    last(pdf_steps([Pages(html, "A4")], (tmp_path / "out.pdf").write_bytes, "Title"))
    pixels = np.array(pypdfium2.PdfDocument(tmp_path / "out.pdf")[0].render().to_pil())
    assert not ((pixels[..., 0] > 200) & (pixels[..., 1] < 50)).any()


def test_stopping_or_failing_leaves_the_earlier_file(qapp, tmp_path):
    (path := tmp_path / "out.pdf").write_text("earlier")
    steps = pdf_steps([Pages("1", "A4"), Pages("2", "A4")], partial(write_file, path), "Title")
    next(steps)
    steps.close()
    assert [file.read_text("utf-8") for file in tmp_path.iterdir()] == ["earlier"]
    with pytest.raises(XaiError, match="could not be saved"):
        last(
            pdf_steps(
                [Pages("1", "A4")], partial(write_file, tmp_path / "absent" / "out.pdf"), "Title"
            )
        )


@pytest.mark.parametrize("template", ["plain", "us", "eu"])
def test_the_rule_spans_the_page_under_an_empty_letterhead(saved, template):
    page = saved(bank.casework(policy=bank.LEAST, template=template).letter)[0]
    top = np.asarray(page.render(scale=2).to_pil().convert("L"))[:250]
    assert (top < 245).mean(axis=1).max() > 0.75


def test_a_co_applicants_copy_starts_a_page_of_its_own(saved):
    joint = letters.letter("approved", who={"co_name": "Customer 2"})
    pages = saved(joint, letters.letter("referred", who={"name": "Customer 3"}))
    greeted = [re.findall(r"Dear Customer (\d)", text_of(page)) for page in pages]
    assert greeted == [["1"], ["2"], ["3"]]


def test_no_page_ends_on_a_heading_or_holds_only_the_signature(saved):
    letter = letters.letter("approved")
    ending = "<h2>Rights</h2>" + "<p>Words</p>" * 3 + "<p>Yours,<br>Officer 1</p>"
    for lines in range(34, 46):
        pages = saved(replace(letter, html="<p>Line</p>" * lines + ending))
        assert "Rights Words Words Words Yours" in text_of(pages[len(pages) - 1])


@pytest.mark.slow
@pytest.mark.parametrize("template", ["plain", "us", "eu"])
def test_every_letter_fits_two_pages(qapp, template):
    score = {"bureau_score": "612", "bureau_date": "2025-12-01", "bureau_factors": "A\nB\nC\nD"}
    for language, outcome in product(["en", "es", "de", "fr"], letters.OUTCOMES):
        who, stationery = {"language": language}, {"figures": True, "paper": "Letter"}
        (pages,) = copies_of(letters.letter(outcome, template, who, stationery, **score))
        assert len(pages) <= (2 if outcome in ("declined", "counteroffer") else 1)
        assert pages.unprintable() == []

"""`xai-desktop report`, and the documents that it writes."""

import hashlib
import pickle
import re
import shutil
from dataclasses import replace

import docx
import openpyxl
import pandas as pd
import pypdfium2
import pytest
from sklearn.metrics import roc_auc_score

from tests.reported_work import NOTE, VERSION_4
from tests.ui.driver import people
from tests.ui.saved.test_saving import pdf_text
from xai_desktop.cli import main
from xai_desktop.files.saved import read_work, write_work


@pytest.fixture
def folder(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(shutil.copytree(VERSION_4, tmp_path / "moved"))
    people(400).tail(200).to_csv("july.csv", index=False)
    return tmp_path / "moved"


def report(out, *flags):
    return main(["report", "project.xai", "--out", out, *flags])


def with_entries(change):
    work = read_work("project.xai")
    outline = replace(work.project.outline, entries=tuple(change(work.project.outline.entries)))
    write_work("project.xai", replace(work, project=replace(work.project, outline=outline)))


def only_exhibits():
    with_entries(lambda entries: [each for each in entries if each["kind"] == "exhibit"])


def word_text(path):
    document = docx.Document(path)
    cells = [cell for table in document.tables for row in table.rows for cell in row.cells]
    return "\n".join(each.text for each in (*document.paragraphs, *cells)).replace("\xa0", " ")


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def auc_of(data, model="model.pkl"):
    """Of the rows that the project's first pin is about."""
    rows = pd.read_csv(data).query("age > 30")
    with open(model, "rb") as file:
        fitted = pickle.load(file)
    bad = fitted.predict_proba(rows[list(fitted.feature_names_in_)])[:, 0]
    return roc_auc_score(rows["result"] == "bad", bad)


def test_word_gets_its_own_structure_and_all_that_the_report_was_made_from(folder):
    assert report("a.docx") == 0
    document, text = docx.Document("a.docx"), word_text("a.docx")
    styled = [(each.style.name, each.text) for each in document.paragraphs]
    assert styled[0] == ("Title", "Review <i>7</i>")
    assert {("Heading 1", "1  Quality"), ("Normal", NOTE)} <= set(styled)
    chapters = [text for style, text in styled if style == "Heading 1"]
    assert (chapters[0], chapters[-1]) == ("Summary", "What the terms mean")
    assert [text[:3] for style, text in styled if style == "Heading 2"][:4] == [
        f"1.{at}" for at in range(1, 5)
    ]
    pictures = [shape._inline.docPr.get("descr") for shape in document.inline_shapes]
    assert (len(pictures), all(pictures)) == (4, True)
    assert sum(style == "Caption" and text.startswith("Figure") for style, text in styled) == 4
    assert document.tables[1].rows[0]._tr.xpath("w:trPr/w:tblHeader")
    assert document.sections[0].footer._element.xpath("//w:fldSimple[@w:instr='PAGE']")
    wanted = [digest(folder / name) for name in ("model.pkl", "weak.pkl", "june.csv")]
    wanted += [f"{auc_of('june.csv'):.3f}", "only rows where age > 30", "only rows where debt > 40"]
    wanted += ["“bad” from 30.0 % upward", "Preparation's verdict", "seed 3", "77 was"]
    assert [each for each in wanted if each not in text] == []


@pytest.mark.slow
def test_next_month_has_its_own_unrounded_figures_and_no_pinned_rows(folder, capsys):
    before = digest(folder / "project.xai")
    assert report("a.xlsx", "--data", "july.csv") == 0
    book = openpyxl.load_workbook("a.xlsx")
    head, *rows = next(sheet for sheet in book if sheet.title.startswith("1.1 ")).values
    at = next(at for at, title in enumerate(head) if title.endswith("95 % low"))
    value, low, high = next(row for row in rows if row[0] == "AUC")[at - 1 : at + 2]
    assert low < value == pytest.approx(auc_of("july.csv"), abs=1e-12)
    assert value < high
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    text = " ".join(str(cell.value) for cell in cells)
    assert (digest(folder / "july.csv") in text, "Row 5" in text) == (True, False)
    assert "“july.csv” stands in place of the “june.csv”" in capsys.readouterr().err
    assert digest(folder / "project.xai") == before


@pytest.mark.slow
def test_a_changed_model_is_refused_until_it_is_named_and_the_report_then_says_so(folder, capsys):
    only_exhibits()
    shutil.copy("weak.pkl", "model.pkl")
    assert report("a.html") == 2
    assert "“model.pkl” is not the file that was used" in capsys.readouterr().err
    assert not (folder / "a.html").exists()
    assert report("a.html", "--replace", "model.pkl=model.pkl") == 0
    page = (folder / "a.html").read_text(encoding="utf-8")
    assert "stands in place of the “model.pkl”" in page
    assert f"{auc_of('june.csv', 'weak.pkl'):.3f}" in page
    assert not re.search(r'(src|href)="(?!data:|#)|url\((?!data:|#)|<i>', page)


@pytest.mark.slow
def test_what_fails_is_stated_in_its_place(folder, capsys):
    only_exhibits()
    with_entries(lambda entries: [*entries, {**entries[0], "exhibit": "later-idea"}])
    pd.read_csv("july.csv").drop(columns="result").to_csv("july.csv", index=False)
    assert report("a.pdf", "--replace", "june.csv=july.csv") == 1
    for text in (pdf_text("a.pdf")[0], capsys.readouterr().err):
        assert "no analysis called “later-idea”" in text
        assert "needs known outcomes" in text


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["a.doc"], "End it in .docx"),
        (["nowhere/a.pdf"], "no folder"),
        (["a.pdf", "--data", "august.csv"], "no file “august.csv”"),
        (["a.pdf", "--replace", "may.csv=july.csv"], "june.csv"),
        (["a.pdf", "--replace", "june.csv"], "OLD=NEW"),
        (["july.xlsx", "--data", "july.xlsx"], "would overwrite"),
    ],
)
def test_a_mistake_is_named(folder, capsys, words, said):
    shutil.copy("july.csv", "july.xlsx")
    assert report(*words) == 2
    assert said in capsys.readouterr().err


@pytest.mark.slow
def test_data_that_lacks_an_input_is_refused(folder, capsys):
    pd.read_csv("july.csv").drop(columns="debt").to_csv("july.csv", index=False)
    assert report("a.pdf", "--data", "july.csv") == 2
    assert "debt" in capsys.readouterr().err


@pytest.mark.slow
def test_with_nothing_pinned_it_is_the_standard_report(folder):
    with_entries(lambda _: [])
    assert report("a.docx") == 0
    text = word_text("a.docx")
    assert all(each in text for each in ("Validation of model.pkl", "Is it fair?", "Two models"))


@pytest.mark.slow
def test_the_contents_lead_to_their_headings(folder):
    def chapters(entries):
        pin = next(each for each in entries if each["kind"] == "exhibit")
        return [e for at in range(8) for e in ({"kind": "heading", "text": f"Part {at}"}, pin)]

    with_entries(chapters)
    assert [report(f"a.{ending}") for ending in ("pdf", "docx", "html")] == [0, 0, 0]
    texts = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument("a.pdf"))
    pages = [" ".join(text.split()) for text in texts]
    listed = re.findall(r"(\d Part \d) (\d+) ", " ".join(pages))
    assert len(listed) == 8
    for heading, page in listed:
        assert f"{heading} {heading[0]}.1 " in pages[int(page) - 1]
    body = docx.Document("a.docx").element.body
    links = body.xpath("//w:hyperlink/@w:anchor")
    assert (len(links), links) == (18, body.xpath("//w:bookmarkStart/@w:name"))
    html = (folder / "a.html").read_text("utf-8")
    assert re.findall('<a href="#(.+?)"', html) == re.findall('<span id="(.+?)"', html) == links


@pytest.mark.slow
def test_a_part_names_its_model_only_if_that_is_not_the_main_one(folder):
    first, other = (each.token for each in read_work("project.xai").project.pairings)
    pin = {"kind": "exhibit", "exhibit": "metrics"}
    with_entries(lambda _: [pin | {"pairing": token} for token in (other, first, first)])
    assert report("a.docx") == 0
    lines = [each.text for each in docx.Document("a.docx").paragraphs]
    below = [lines[lines.index(f"{at}  The main figures") + 1] for at in (1, 2)]
    main_one = next(each for each in lines if each.startswith("Unless a part names another"))
    assert below[0].endswith(".csv")
    assert below[0] not in main_one
    assert "AUC" in below[1]

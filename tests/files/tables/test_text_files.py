"""However a text file was saved, it gives the table that a clean one gives."""

import csv
import io
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from tests.real_data import dataset, shared
from xai_desktop import XaiError, read_table
from xai_desktop.files.tables import AmbiguousTableError, ImportOptions, delimited, import_table

HEAD = "name,city,income,visits,active\n"
BODY = 'Zoë,München,1200.5,3,True\nBob,"Paris, 11e",35000,0,False\nJosé,Köln,,12,True\n'
CLEAN = HEAD + BODY
EXPECTED = pd.DataFrame(
    {
        "name": ["Zoë", "Bob", "José"],
        "city": ["München", "Paris, 11e", "Köln"],
        "income": [1200.5, 35000, np.nan],
        "visits": [3, 0, 12],
        "active": [True, False, True],
    }
)


def rewritten(**dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(csv.reader(io.StringIO(CLEAN)))
    return out.getvalue()


VARIANTS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": rewritten(delimiter=";"),
    "decimal comma": rewritten(delimiter=";").replace("1200.5", "1.200,5"),
    "tabs": rewritten(delimiter="\t"),
    "bars": rewritten(delimiter="|"),
    "all quoted": rewritten(quoting=csv.QUOTE_ALL),
    "spaces": CLEAN.replace(", ", "@").replace(",", ", ").replace("@", ", "),
    "sep line": "sep=;\n" + rewritten(delimiter=";"),
    "title": "Customers\n\n" + CLEAN,
    "title with a comma": "Customers, by city\n" + CLEAN,
    "padded title": "Customers,,,,\n,,,,\n" + CLEAN,
    "export details": "Exported,2024-01-31\nRows,3\n\n" + CLEAN,
    "comments": "# made today\n# by a script\n" + CLEAN,
    "group names": "Who,,What,,\n" + CLEAN,
    "units": HEAD + ",,EUR,a year,\n" + BODY,
    "blank rows": "\n" + CLEAN.replace("Bob", "\n  \n,,,,\nBob") + ",,,,\n\n",
    "repeated header": CLEAN.replace("José", HEAD + "José"),
    "total": CLEAN + "Total,,36200.5,15,\n",
    "footnote": CLEAN + "\nSource: our own records\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows": HEAD + BODY.replace("\n", ",\n"),
    "trailing separator in header": HEAD.replace("\n", ",\n") + BODY,
    "index": EXPECTED.to_csv(),
    "index as R writes it": EXPECTED.to_csv(index_label=False),
    "accents apart": unicodedata.normalize("NFD", CLEAN),
    "question mark": CLEAN.replace("Köln,", "Köln,?"),
    "padding": CLEAN.replace("Bob", "Bob\0\0") + "\x1a",
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_as_the_clean_file(saved, variant):
    path = saved(VARIANTS[variant])
    table = import_table(path)
    assert_frame_equal(table.frame, EXPECTED)
    assert_frame_equal(import_table(path, table.options).frame, EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings_of_western_text(saved, encoding):
    assert_frame_equal(read_table(saved(CLEAN, encoding=encoding)), EXPECTED)


@pytest.mark.parametrize("repeats", [1, 40])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["café crème", "très bien", "où"]),
        ("cp1252", ["Señor Muñoz", "España", "São João"]),
        ("cp1252", ["Müller", "Smith", "Jones"]),
        ("cp1252", ["it’s “fine”", "£ and €", "Åke Søren"]),
        ("cp1251", ["Иван Петров", "Москва", "очень хорошо"]),
        ("cp1250", ["Łódź", "dziękuję bardzo", "żółty samochód"]),
        ("cp1253", ["Αθήνα", "πολύ καλό", "ευχαριστώ"]),
        ("utf-8", ["€", "plain", "words"]),
        ("gb18030", ["很快，好吃", "味道足", "没有送水"]),
        ("cp932", ["東京", "さくら", "タナカ"]),
        ("cp949", ["서울", "김철수", "좋아요"]),
        ("utf-8", ["é", "👩‍🔬 ✅", "\x1b[31mred\x1b[0m"]),
        ("utf-8", ["charset=cp1251", "69 ℃, 12 µm", "+AGE-"]),
    ],
)
def test_encodings_by_language(saved, encoding, words, repeats):
    expected = pd.DataFrame({"amount": range(3 * repeats), "word": words * repeats})
    table = import_table(saved(expected.to_csv(index=False), encoding=encoding))
    assert_frame_equal(table.frame, expected)
    assert ("encoding" in [notice.code for notice in table.notices]) == (encoding != "utf-8")


def test_an_encoding_can_be_given(saved):
    path = saved("city,n\nŁódź,1\nPlzeň,2\n", encoding="cp1250")
    assert list(read_table(path, encoding="cp1250")["city"]) == ["Łódź", "Plzeň"]
    with pytest.raises(AmbiguousTableError, match="cannot be read as Unicode"):
        read_table(path, encoding="utf-8")


def test_the_first_accent_may_come_late(saved, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 500)
    path = saved("city,n\n" + "Bonn,1\n" * 500 + "München,2\n", encoding="cp1252")
    assert read_table(path)["city"].iloc[-1] == "München"


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2.5,a\n3,4.5,b\n5,6.5,a\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("?,2.5,a\n3,4.5,b\n5,6.5,a\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("1,5;2,5\n3,5;4,5\n", ["Column 1", "Column 2"], 2),
        ("0,1\n1,1\n1,0\n", ["Column 1", "Column 2"], 3),
        ("p,x\ne,x\ne,b\np,x\ne,b\n", ["Column 1", "Column 2"], 5),
        ("kind,cap\ne,x\ne,b\np,x\ne,b\n", ["kind", "cap"], 4),
        ("name,city\nAnn,Rome\n", ["name", "city"], 1),
        ("a,b\n1,2\n", ["a", "b"], 1),
        ("0,1,2\n0.5,1.5,2.5\n", ["0", "1", "2"], 1),
        ("country,2019,2020\nPeru,5,6\nChad,7,8\n", ["country", "2019", "2020"], 2),
        ("id,1,5\n1,5,6\n2,7,8\n", ["id", "1", "5"], 2),
        ("a,a,a.1,\n1,2,3,4\n", ["a", "a.2", "a.1", "Unnamed: 3"], 1),
        (",mpg\nMazda,21\nFiat,32\n", ["Unnamed: 0", "mpg"], 2),
        ('"two\nlines",b\n1,2\n3,4\n', ["two lines", "b"], 2),
        ("Source,Survey\nBy,Us\n\nname,age\nAnn,3\nBob,4\nEve,5\nJo,6\nAl,7\n", ["name", "age"], 5),
        ("price\n1,5\n2,75\n3\n", ["price"], 3),
        ("full name\nAnn Lee\nBob Ray\n", ["full name"], 2),
        ('text\n"Good, really."\nNot good at all.\n', ["text"], 2),
        ("text\nGood, really good.\nFine, I suppose, for now.\nNo.\nOh, why not.\n", ["text"], 4),
        ("It was a fine day.\nWell, it rained later.\nWe all went home.\n", ["Column 1"], 3),
        ("firm,sales\nShell,5\nBP,7\nTotal,9\n", ["firm", "sales"], 3),
        ("name,a,b\nAnn,1,2\nBob,3,4\nEleanor,,\n", ["name", "a", "b"], 3),
        ("name,a,b\nAnn,?,?\nBob,3,4\nEve,5,6\n", ["name", "a", "b"], 3),
        ("a,b,c\n1,,\n2,,\n3,4,5\n", ["a", "b", "c"], 3),
        ("x,y,z\nunknown,unknown,Ann\n1,2,b\n2,3,c\n4,5,d\n", ["x", "y", "z"], 4),
        ("#,name\n1,Ann\n2,Bob\n", ["#", "name"], 2),
    ],
)
def test_finding_the_header(saved, text, names, rows):
    table = read_table(saved(text))
    assert (list(table), len(table)) == (names, rows)


def test_the_header_can_be_given(saved):
    path = saved("x,y\n10,20\n1,2\n")
    assert list(read_table(path, header=2)) == ["10", "20"]
    assert read_table(path, header=False).shape == (3, 2)
    for wrong, cause in ((0, "counting from 1"), (9, "Line 9 is empty")):
        with pytest.raises(XaiError, match=cause):
            read_table(path, header=wrong)


def test_stray_quotes_swallow_no_lines(saved):
    texts = ['"Oh dear, it', "was fine", 'a 5" nail', '"Up" is good', '"left open', 'so "called"']
    path = saved("".join(f"{text}\t{at % 2}\n" for at, text in enumerate(texts)))
    assert list(read_table(path)["Column 1"]) == texts


def test_a_long_row_is_named_and_a_short_one_is_noted(saved):
    rows = 'a,b,c\n1,"x\ny",3\n' + "4,z,6\n" * 5
    with pytest.raises(XaiError, match=r"Line 9 has 4 cells .* “10” is left over"):
        read_table(saved(rows + "7,8,9,10\n"))
    table = import_table(saved(rows + "7,z\n"))
    assert table.frame["c"].isna().tolist() == [False] * 6 + [True]
    assert "Line 9 has too few cells" in table.notices[0].text


@pytest.mark.parametrize(
    "text",
    [
        "name,amount\nAnn,1,5\nBob,2,5\nEve,3,25\n",
        "a,b,c\n1,2,3,4,5\n6,7,8,9,1\n",
        "text,label\nGood, really,1\nBad,0\nOk, fine,1\nNo,0\nYes,1\n",
    ],
)
def test_unquoted_commas_never_shift_the_columns(saved, text):
    with pytest.raises(XaiError, match=r"Line 2 has \d cells"):
        read_table(saved(text))


def test_blocks_may_end_anywhere(saved, monkeypatch):
    texts = [f'line {at}\n"quoted", and\nmore' if at % 3 else "plain" for at in range(200)]
    expected = pd.DataFrame({"n": range(200), "text": texts})
    monkeypatch.setattr(delimited, "_BLOCK", 333)
    assert_frame_equal(read_table(saved(expected.to_csv(index=False))), expected)


def test_a_preview_is_the_start_of_the_table(saved):
    path = saved("n,x\n" + "".join(f"{n},a\n" for n in range(50)))
    preview = import_table(path, ImportOptions(), most_rows=10)
    assert (list(preview.frame["n"]), preview.complete) == (list(range(10)), False)
    assert import_table(path, most_rows=50).complete


WORDS = st.text('abcé ,;"\n\t|', min_size=1, max_size=8).map(lambda text: f"w{text}z")
COLUMNS = st.sampled_from(
    [
        WORDS,
        WORDS | st.none(),
        st.integers(-(10**12), 10**12),
        st.integers(0, 9) | st.none(),
        st.floats(allow_nan=False, allow_infinity=False),
        st.booleans(),
        st.booleans() | st.none(),
    ]
)


@given(st.data(), st.lists(COLUMNS, min_size=1, max_size=5), st.integers(1, 12))
def test_a_clean_csv_reads_as_in_pandas(tmp_path_factory, data, kinds, rows):
    columns = {"key": list(range(rows))}
    for at, kind in enumerate(kinds):
        columns[f"c{at}"] = data.draw(st.lists(kind, min_size=rows, max_size=rows))
    path = tmp_path_factory.mktemp("clean") / "clean.csv"
    pd.DataFrame(columns).to_csv(path, index=False)
    expected = pd.read_csv(path)
    assert_frame_equal(read_table(path), expected, check_exact=True)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("adult/adult.data", (32_561, 15)),
        ("bank/bank.csv", (4521, 17)),
        ("german/credit.csv", (1000, 21)),
        ("hmeq/hmeq.csv", (5960, 13)),
        ("polarity/rt-polarity.neg", (5331, 1)),
        ("polarity/rt-polarity.pos", (5331, 1)),
        ("sentences/imdb_labelled.txt", (1000, 2)),
        ("sentences/yelp_labelled.txt", (1000, 2)),
        ("zh/waimai_10k.csv", (11_987, 2)),
    ],
)
def test_public_files_have_their_published_shape(name, shape):
    assert read_table(shared(f"data/{name}")).shape == shape


def test_public_files_have_the_values_that_pandas_reads():
    for name, separator in (("german/credit", ","), ("hmeq/hmeq", ","), ("bank/bank", ";")):
        path = shared(f"data/{name}.csv")
        assert_frame_equal(read_table(path), pd.read_csv(path, sep=separator), rtol=1e-15)
    adult = read_table(shared("data/adult/adult.data"))
    assert adult["Column 2"].equals(dataset("adult")[0]["workclass"])


@pytest.mark.parametrize(("mark", "point"), [(",", "."), (" ", "."), ("\t", "."), (";", ",")])
@pytest.mark.parametrize("corner", ["", '""|'])
def test_row_names_as_r_writes_them(saved, mark, point, corner):
    text = f'{corner}"mpg"|"gear"\n"Mazda RX4"|21.5|"a b"\n"Datsun"|NA|"c"\n"Hornet"|18.75|"c"\n'
    table = read_table(saved(text.replace(".", point).replace("|", mark)))
    expected = {
        "Unnamed: 0": ["Mazda RX4", "Datsun", "Hornet"],
        "mpg": [21.5, np.nan, 18.75],
        "gear": ["a b", "c", "c"],
    }
    assert_frame_equal(table, pd.DataFrame(expected))


def test_a_decimal_comma_in_every_row_is_not_taken_for_row_names(saved):
    with pytest.raises(XaiError, match="Line 2 has 3 cells"):
        read_table(saved("name,price\nfig,1,5\nplum,2,25\npear,3,5\n"))


@pytest.mark.parametrize("mark", " \t;,")
def test_row_names_without_quotes(saved, mark):
    path = saved("mpg gear n\nMazda 21.5 a 4\nDatsun NA b 5\nHornet 18.75 a 4\n".replace(" ", mark))
    table = import_table(path)
    expected = pd.read_csv(path, sep=mark).rename_axis("Unnamed: 0").reset_index()
    assert_frame_equal(table.frame, expected)
    assert "row-names" in [notice.code for notice in table.notices]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"x"\n"1" 2.5\n"2" 3.5\n', {"x": [2.5, 3.5]}),
        ('"x" "t"\n"1" "a" "u"\n"2" "b" "v"\n', {"x": ["a", "b"], "t": ["u", "v"]}),
        ('"x" "t"\n"1" 2 "a \\"b c\\""\n"2" 3 "d"\n', {"x": [2, 3], "t": ['a "b c"', "d"]}),
        ("x t\n1 a u\n2 b v\n3 a v\n", {"x": ["a", "b", "a"], "t": ["u", "v", "v"]}),
        (",x,t\n0,a,u\n1,b,v\n2,a,v\n", {"x": ["a", "b", "a"], "t": ["u", "v", "v"]}),
        ('x,t\n1,"C:\\"\n2,"d"\n', {"x": [1, 2], "t": ["C:\\", "d"]}),
        ("max power\n74 bhp\n88 bhp\n60 bhp\n", {"max power": ["74 bhp", "88 bhp", "60 bhp"]}),
    ],
    ids=range(7),
)
def test_other_tables_of_r_and_their_look_alikes(saved, text, expected):
    assert read_table(saved(text)).to_dict("list") == expected


def test_a_row_of_units_above_a_column_with_an_unknown(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "name,height,age\n,cm,years\na,170,unknown\nb,9,3\nc,8,4\n"
    )
    table = read_table(path)
    assert (list(table["name"]), list(table["height"])) == (["a", "b", "c"], [170, 9, 8])

"""Every text in the source that reads as prose is in the catalogue, or has a reason not to be."""

import ast
import re
from fnmatch import fnmatch

import pytest

from scripts.extract_messages import PACKAGE
from tests.languages import uses_in_package

PROSE = re.compile(r"[A-Za-z]{2,}[,.:;?”]? [A-Za-z{“(\d]|[},·] [A-Za-z]{2,}|^ [a-z]{2,}")
TITLE = re.compile(r"&?[A-Z][a-z&'-]{2,}[….:?]?")
MARKUP = re.compile(r"</?[\w{!][^<>]*>|&\w+;")
CODE = re.compile(
    r"\b(SELECT|WHERE|CREATE|INSERT|JOIN|SEQ)\b|instr\(|\w\|\w|: [\w{}-]+;|=\"|default-src"
    r"|^xai-desktop|^--|pip install|-m venv|\w_\b|\b[A-Z]\w*[a-z][A-Z]\w* [A-Z]"
)
NAMES = re.compile(
    r"XAI Desktop|Hugging Face|Integrated Gradients|ONNX Runtime|CatBoost JSON|PDP, ICE|Gini"
    r"|Python|PyTorch|XGBoost|Keras|timm|transformers|scikit-learn|PDF|Lanczos"
)
# Whatever is given to these never comes to a user's eyes, or comes with `--help`, in English.
NOT_SHOWN = re.compile(
    r"(Value|Type|Key|Runtime|Attribute|Index|Overflow|jinja2.Template|NotImplemented)Error"
    r"|Mismatch|.*BadZipFile|filterwarnings"
    r"|re\.\w+|.*\.(execute|r?partition|setStyleSheet|setStyle|add_itxt)|rebuilds"
    r"|.*\.add_argument(_group)?|(argparse\.)?ArgumentTypeError|_Parser"
    r"|cast|TypeVar|TypedDict|.*Thread|.*Lock"
)
# The first argument of these is the name of a job.
JOBS = re.compile(r".*\.(call|running|cancel|_write)")
# These packages know classes and operators by their names, which look like titles.
NAMING = ("engine/", "files/models/")

# By file, the texts that stay English.
ENGLISH = {
    # The command line's help, and columns that programs read.
    "cli/arguments.py": ".*",
    "cli/key.py": "Without a flag",
    "cli/methods.py": " Default",
    "cli/explain.py": "shap|stderr",
    "workspace/overview/sheet.py": ".*",
    # Data: the examples', what is looked for in a user's, and trial inputs for a model.
    "examples/*": ".*",
    "lessons/*": "Monthly|Total sp|Months|Debt|Late|Years|Ground|Sticker| not |The film",
    "engine/data/gaps.py": "not? ",
    "engine/feeding/value_checks.py": "not? ",
    "engine/adapters/catboost_words.py": ".*no category",
    "files/models/feeding.py": "And another",
    "files/models/hub_texts.py": "A good|It was",
    "files/models/trial.py": "This is|A second",
    "files/models/onnx/*": "a good|a bad|It was|A very|A trial|column |channels ",
    # Names that are stored, or compared.
    "engine/feeding/layouts.py": "in place|after numbers|{} as an age|{} {} to",
    "engine/neighborhoods/regions.py": "region",
    "engine/preparation/inputs.py": "Input",
    "engine/regressions/design.py": "Known",
    "files/models/preparation.py": "channels ",
    "files/tables/reading.py": "Unnamed|Column",
    "lending/register/chain.py": "entry|head",
    "lending/signing.py": "Name: ",
    "ui/customer/*": "(Decision|Columns|Groups?|Lender|Letters|Text)( {})?$",
    "ui/preparation/dialogs.py": "dummies|as they are",
    "workspace/images/pairing.py": "Folder",
    "workspace/classroom/packing.py": "companion",
    # Letters have a language of their own.
    "lending/locales.py": ".*",
    "lending/translation.py": "{label}",
    "lending/specimen.py": "Loan amount|Customer|Officer",
    "lending/proofing/*": "Customer|Officer|. Example|Only for|The reviewer's|The bureau's",
    # Names of jobs.
    "ui/customer/head_office/previous_box.py": "close",
    "ui/customer/import_page.py": "import applications",
    "ui/lessons/page.py": "ahead",
    "workspace/policy_file.py": "keep the policy",
    "workspace/registrar.py": "enter",
    "workspace/saved/saver.py": "save",
    # Other programs' words: formats, styles, fonts, keys and formulas.
    "faults.py": "Caused by",
    "engine/feeding/habits.py": "number",
    "engine/trees/kernel_cache.py": "avx",
    "files/export.py": "yyyy",
    "files/models/errors.py": ".* pandas",
    "files/models/host/wire.py": "datetime64",
    "files/models/readers.py": "\nend of|Trying to unpickle",
    "files/models/failures.py": "torch ",
    "ui/saved/page.py": ".color",
    "files/models/records/statsmodels.py": ".*Regression",
    "files/models/torch_files.py": ".no schema",
    "files/tables/sheet_xml.py": r"\w+$",
    "ui/documents/word_styles.py": ".*",
    "ui/documents/report_word.py": "toc|Figure|Normal|Caption|Table|After Table",
    "ui/documents/pages.py": "Letter",
    "ui/documents/report_html.py": "Regular",
    "ui/theme.py": "Microsoft|PingFang|Noto|Inter",
    "ui/menus.py": "Esc",
    "ui/preparation/inputs_sheet.py": "Del",
    "ui/preparation/formula_box.py": "test, x, y",
    "workspace/tables/comparison.py": "score",
}


def texts_in(node):
    """Each literal that might be shown, with its text. A field of an f-string reads “{}”."""
    if isinstance(node, ast.JoinedStr):
        yield node, "".join(each.value if is_text(each) else "{}" for each in node.values)
        inside = [each.value for each in node.values if not is_text(each)]
    elif is_text(node):
        yield node, node.value
        return
    else:
        inside = shown_parts(node)
    for each in inside:
        yield from texts_in(each)


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def shown_parts(node):
    skipped = [getattr(node, each, None) for each in ("annotation", "returns", "slice")]
    match node:
        case ast.Assert() | ast.Expr(ast.Constant()) | ast.keyword("context" | "help"):
            return []
        case ast.Assign([ast.Name("__all__")]):
            return []
        case ast.Dict():
            return node.values
        case ast.Call(ast.Name() | ast.Attribute() as callee):
            name = ast.unparse(callee)
            if NOT_SHOWN.fullmatch(name):
                return [callee]
            skipped = node.args[:1] if JOBS.fullmatch(name) else []
    return [each for each in ast.iter_child_nodes(node) if each not in skipped]


def unmarked(path, source, marked=(), known=()):
    """Outside `ui`, a text that is `known` to the catalogue is stored, and worded where shown."""
    for node, text in texts_in(ast.parse(source)):
        if (path, node.lineno, node.col_offset) in marked or (text in known and path[:3] != "ui/"):
            continue
        words = NAMES.sub("{}", MARKUP.sub("", text))
        is_title = TITLE.fullmatch(words) and not path.startswith(NAMING)
        if (PROSE.search(words) or is_title) and not CODE.search(words):
            yield node.lineno, text


def test_no_prose_is_outside_the_catalogue():
    uses = uses_in_package()
    literals = ((use.path, each) for use in uses for each in ast.walk(use.template))
    marked = {(path, each.lineno, each.col_offset) for path, each in literals if is_text(each)}
    known = {text for use in uses for text in use.texts}
    found, needed = [], set()
    for file in sorted(PACKAGE.rglob("*.py")):
        path = file.relative_to(PACKAGE).as_posix()
        for line, text in unmarked(path, file.read_bytes(), marked, known):
            reasons = {
                k for k, each in ENGLISH.items() if fnmatch(path, k) and re.match(each, text)
            }
            needed |= reasons
            found += [] if reasons else [f"{path}:{line} {text}"]
    found += [f"{key} needs no exemption" for key in ENGLISH if key not in needed]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ('Label("No rows are left.")', ["No rows are left."]),
        ('button("Cancel")', ["Cancel"]),
        ('label.setText(f"{count} rows")', ["{} rows"]),
        ('TIPS = {"a key": "<b>Drag</b> to choose"}', ["<b>Drag</b> to choose"]),
        ('raise ValueError("an odd size")', []),
        ('jobs.call("write it", partial(say, "All done"))', ["All done"]),
    ],
)
def test_planted_prose_is_found(source, found):
    assert [text for _, text in unmarked("ui/new.py", source)] == found

"""Which inputs stand in for a group."""

from collections.abc import Iterator
from dataclasses import replace

from xai_desktop.engine.validation.cohort import Cohort, input_keys
from xai_desktop.engine.validation.groups import Partition
from xai_desktop.engine.validation.proxies import FEWEST_MEMBERS, Proxy, ProxySearch
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.catalog import group_words as words
from xai_desktop.workspace.exhibits.catalog.segment_words import rows_note
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    IntervalPlot,
    Landmark,
    Ruler,
    TableRow,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, NothingChosen, for_tables
from xai_desktop.workspace.exhibits.notation import as_json, said

_STRONG = 0.7  # an AUC from which a proxy is marked


def _steps(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, groups, seed = inquiry.cohort, words.chosen_groups(inquiry), inquiry.choices.seed
    inputs, name = input_keys(cohort), groups.column.name
    keys = [key for key in inputs if key != groups.column.key]
    if not keys:
        raise NothingChosen("“{name}” is the model's only input.", name=name)
    search = ProxySearch(cohort, groups, keys, seed)
    if not search.tellable.any():
        raise XaiError(
            "The groups of “{name}” are too small to learn from. That takes about {fewest} rows "
            "in a group, and as many outside it.",
            name=name,
            fewest=3 * FEWEST_MEMBERS,
        )
    proxies = yield from search.singly()
    method = Phrase(
        "Learnt on half of {rows:,} rows (seed {seed}) and measured on the other half, with 95 % "
        "intervals. An AUC of 0.5 is chance, and 1 tells the group for certain.",
        rows=search.rows,
        seed=seed,
    )
    text = Phrase("“{name}” is itself an input of the model.", name=name)
    direct = [Conclusion("warn", text)] if len(keys) < len(inputs) else []

    def display(together: Proxy | None) -> Display:
        return Display(
            table=_table(cohort, groups, [together, *proxies] if together else proxies),
            drawing=IntervalPlot((2,), Ruler(notation="number"), [Landmark(0.5, Phrase("chance"))]),
            conclusions=[*direct, *_conclusions(cohort, groups, proxies, together)],
            note=rows_note(cohort, method),
            json={
                "proxies": [
                    {
                        "name": each.name,
                        "level": groups.levels[each.group],
                        "auc": as_json(each.auc),
                    }
                    for each in proxies
                    if each.is_clear
                ],
                "all_inputs_auc": as_json(together.auc if together else None),
            },
        )

    yield replace(display(None), progress=0.5)
    yield display((yield from search.together(proxies[0].group)))


def _table(cohort: Cohort, groups: Partition, proxies: list[Proxy]) -> DataTable:
    headers = [Header(Phrase("Input")), Header(Phrase("Tells best")), Header("AUC", "score")]
    lines = [
        TableRow(
            [each.name or Phrase("All together"), groups.names[each.group], each.auc],
            words.group_rows(cohort, groups, each.group),
            "warn" if each.is_clear and each.auc.value >= _STRONG else None,
        )
        for each in proxies
    ]
    return DataTable(headers, lines)


def _conclusions(
    cohort: Cohort, groups: Partition, proxies: list[Proxy], together: Proxy | None
) -> Iterator[Conclusion]:
    def about(proxy: Proxy, text: Message) -> Conclusion:
        rows = words.group_rows(cohort, groups, proxy.group)
        return Conclusion("warn" if proxy.auc.value >= _STRONG else "muted", text, rows)

    if clear := [each for each in proxies if each.is_clear]:
        text = Phrase(
            "“{name}” tells “{group}” from the other rows with an AUC of {auc}.",
            name=clear[0].name,
            group=groups.titles[clear[0].group],
            auc=said(clear[0].auc, "score"),
        )
        more = Phrase("Weaker: {names:quoted,3}.", names=[each.name for each in clear[1:]])
        yield about(clear[0], joined(text, more if clear[1:] else None))
    else:
        text = Phrase("No single input tells the groups apart by more than chance or a trifle.")
        yield Conclusion("muted", text)
    if together and together.is_clear:
        text = Phrase(
            "Together, the inputs tell “{group}” with an AUC of {auc}.",
            group=groups.titles[together.group],
            auc=said(together.auc, "score"),
        )
        yield about(together, text)


EXHIBITS = (
    Exhibit(
        name="proxies",
        title=Phrase("Which inputs stand in for the group"),
        method=Phrase("Proxies"),
        term="proxy",
        topic="fairness",
        order=50,
        steps=_steps,
        uses=("weights", "by", "seed"),
        applies=for_tables,
    ),
)

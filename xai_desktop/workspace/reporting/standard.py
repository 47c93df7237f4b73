"""The standard validation report: whatever applies to a model, and has something to say."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from xai_desktop.messages import Phrase, joined
from xai_desktop.workspace.document import Document, model_of
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.partners import with_partners
from xai_desktop.workspace.exhibits.topics import TOPICS
from xai_desktop.workspace.report import Outline, OutlineEntry, Remark, Request
from xai_desktop.workspace.reporting.reporting import Reporting


def candidates(document: Document) -> list[Request]:
    """For the selected pairing, with the analyst's choices. Single rows validate nothing."""
    state = document.current
    choices = with_partners(document, state)
    return [
        exhibit.request(state.token, choices)
        for topic in TOPICS
        for exhibit in EXHIBITS.values()
        if exhibit.topic == topic.name
        and "row" not in exhibit.uses
        and exhibit.name != "data_metrics"  # "train_test" has the same figures
        and exhibit.applies(state.pairing)
    ]


def have_answered(requests: Sequence[Request], reporting: Reporting) -> bool:
    return all(each.found or each.done for each in map(reporting.standing, requests))


def standard_title(model: str) -> str:
    return Phrase("Validation of {model}", model=model).text


def standard_outline(
    document: Document, requests: Sequence[Request], reporting: Reporting
) -> tuple[Outline, str]:
    """Of those that have an answer; and why any has failed, and is left out."""
    standings = {request: reporting.standing(request) for request in requests}
    faults = (each.problem for each in standings.values() if not each.is_idle)
    title = standard_title(model_of(document.current.pairing).name)
    kept = [request for request, each in standings.items() if each.found]
    return by_topic(title, kept), joined(*dict.fromkeys(faults)).text


def by_topic(title: str, requests: Sequence[Request]) -> Outline:
    """With the analyst's questions as headings."""
    titles = {topic.name: topic.title.text for topic in TOPICS}

    def entries() -> Iterator[OutlineEntry]:
        for topic, some in groupby(requests, lambda request: EXHIBITS[request.exhibit].topic):
            yield Remark(titles[topic], is_heading=True)
            yield from some

    return Outline(title=title, entries=tuple(entries()))

"""The analyst's questions. Each is a page of Validate or Compare."""

from typing import Literal, NamedTuple

from xai_desktop.messages import Phrase


class Topic(NamedTuple):
    name: str
    title: Phrase
    tab: Literal["validate", "compare"]


TOPICS = (
    Topic("quality", Phrase("How good is it?"), "validate"),
    Topic("cutoff", Phrase("Which cutoff?"), "validate"),
    Topic("weakness", Phrase("Where is it weak?"), "validate"),
    Topic("behaviour", Phrase("Is it sensible?"), "validate"),
    Topic("stability", Phrase("Does it hold up?"), "validate"),
    Topic("fairness", Phrase("Is it fair?"), "validate"),
    Topic("points", Phrase("As a scorecard"), "validate"),
    Topic("models", Phrase("Two models"), "compare"),
    Topic("data", Phrase("Two data sets"), "compare"),
    Topic("rows", Phrase("Two rows"), "compare"),
)

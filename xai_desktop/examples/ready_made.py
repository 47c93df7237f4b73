"""The models on offer to someone who has a photo or a sentence, and no model."""

from dataclasses import dataclass

from xai_desktop.messages import Phrase


@dataclass(frozen=True, kw_only=True)
class ReadyMade:
    example: str  # a name in the catalogue
    about_example: Phrase
    hub_name: str
    about_hub: Phrase
    needs_pytorch: bool


READY_MADE = {
    "image": ReadyMade(
        example="sticker",
        about_example=Phrase(
            "It calls every photo grass or gravel, and anything orange can fool it."
        ),
        hub_name="timm/resnet50.a1_in1k",
        about_hub=Phrase(
            "This ResNet-50 tells 1,000 animals, things and places apart, and is 102 MB."
        ),
        needs_pytorch=False,
    ),
    "text": ReadyMade(
        example="reviews",
        about_example=Phrase(
            "It calls a review positive or negative. It knows only a few hundred "
            "English words, and says which of yours it does not."
        ),
        hub_name="distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        about_hub=Phrase(
            "This one calls any English sentence positive or negative, and is 268 MB."
        ),
        needs_pytorch=True,
    ),
}

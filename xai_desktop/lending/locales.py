"""Which language a letter's text is in, and what the window calls it."""

import re
from collections import Counter
from collections.abc import Iterable

from babel import Locale

from xai_desktop.catalogue import current_language
from xai_desktop.notation import language_of

# Common in letters about credit, and no word of a neighbouring language.
_TELLING = {
    "en": "the your you our dear too is application income loan amount reasons sincerely",
    "es": "usted sus los las muy hemos nuestra nuestro señor señora gracias fecha solicitud "
    "decisión ingresos préstamo deuda razones aprobar aprobada denegada rechazada demasiado",
    "de": "sie ihr ihre ihren wir und nicht zu geehrte antrag einkommen gründe entscheidung",
    "fr": "vous votre vos nous notre trop monsieur demande décision motifs revenus prêt",
}
_LANGUAGE_OF = {word: language for language, words in _TELLING.items() for word in words.split()}


def language_name(tag: str) -> str:
    """In the window's language."""
    return str(Locale.parse(current_language().tag).languages.get(language_of(tag), tag))


def told_language(texts: Iterable[str]) -> str:
    """Which shipped language a lender's own text is in; empty if its words do not tell."""
    words = re.findall(r"\w+", " ".join(texts).lower())
    counts = Counter(_LANGUAGE_OF[word] for word in words if word in _LANGUAGE_OF)
    (first, most), (_, runner_up), *_ = *counts.most_common(2), ("", 0), ("", 0)
    return first if most > 2 * runner_up else ""

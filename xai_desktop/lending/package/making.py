"""Gathering a package's members, and signing them."""

from dataclasses import asdict, replace

import pandas as pd

from xai_desktop import __version__
from xai_desktop.errors import XaiError
from xai_desktop.files.saved.container import as_json
from xai_desktop.lending.conventions import FileConventions
from xai_desktop.lending.decider import Decider
from xai_desktop.lending.decision import timestamp
from xai_desktop.lending.outcomes import PHRASES
from xai_desktop.lending.package.archive import MANIFEST, sealed
from xai_desktop.lending.package.manifest import (
    COMPARISON,
    CONVENTIONS,
    LETTERS,
    POLICY,
    SCORES,
    Manifest,
    content_hash,
)
from xai_desktop.lending.package.model_files import ModelFiles, model_members, probe_scores
from xai_desktop.lending.package.opening import open_package
from xai_desktop.lending.package.privacy import refuse_identifiers
from xai_desktop.lending.policy import Policy
from xai_desktop.lending.signing import SigningKey, is_laptop_key
from xai_desktop.lending.specimen import specimen_letter
from xai_desktop.lending.templates import TemplateShelf


def make_package(
    decider: Decider,
    key: SigningKey,
    *,
    files: ModelFiles,
    table: pd.DataFrame,
    conventions: FileConventions,
    title: str,
) -> bytes:
    """`table` is the whole file, none of whose names and IDs may get in.

    `title` is the name of a package whose policy names neither itself nor the lender.
    """
    model, policy = decider.model, decider.policy
    if is_laptop_key(key):
        raise XaiError(
            "That is this computer's own key, which signs only its register. Make one for "
            "packages with `xai-desktop key --out KEY`."
        )
    letters = TemplateShelf().members(policy)
    template = TemplateShelf.of_members(letters).for_policy(policy)
    for outcome in PHRASES:  # a fault in a template shows only in a letter that reaches it
        specimen_letter(template, policy, outcome, "")
    members = {
        POLICY: portable(policy).to_toml().encode(),
        COMPARISON: as_json(decider.comparison.to_dict()),
        CONVENTIONS: as_json(asdict(conventions)),
        **model_members(model, files),
        **{LETTERS + name: content for name, content in letters.items()},
    }
    refuse_identifiers(members, decider, table)
    members[SCORES] = as_json(probe_scores(model, decider.comparison).tolist())
    digest = content_hash(members)
    manifest = Manifest(
        written_by=__version__,
        name=policy.name.strip() or policy.lender.name.strip() or title,
        version=policy.version.strip() or digest[:8],
        signer=key.name,
        signed=timestamp(),
        content=digest,
    )
    content = sealed({MANIFEST: as_json(asdict(manifest)), **members}, key)
    try:  # these very bytes are running already, so there is no consent to ask for
        open_package(content, True, files.python, any_signer=True).close()
    except XaiError as error:
        raise XaiError(
            "The package was not made, since it failed a trial opening. {error} (A model must give "
            "the same scores each time, and need no file that is not packed.)",
            error=error,
        ) from error
    return content


def portable(policy: Policy) -> Policy:
    """Without head office's folders. The package holds what these files gave."""
    return replace(policy.without_folders(), comparison="")

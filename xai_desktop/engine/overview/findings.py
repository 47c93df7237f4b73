"""What an analyst should know about a model, in plain words."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import ndtri

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.overview.clusters import Cluster
from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.overview.estimates import mean_of
from xai_desktop.engine.overview.importance import auc
from xai_desktop.engine.overview.levels import binned
from xai_desktop.engine.overview.overfitting import Overfit
from xai_desktop.engine.results import Notice
from xai_desktop.messages import Message, Phrase

_FOLDS = 5
_FEWEST_LABELS = 50
_LEAK_SKILL, _LEAK_LEAD, _LEAK_SHARE = 0.8, 0.3, 0.2
_CERTAIN_SKILL, _CERTAIN_LABELS = 0.98, 200
_DOMINANT_SHARE, _DOMINANT_LEAD = 0.25, 1.75
_UNCHECKED_LEAD = 3.5  # which the largest of four weights, fitted to noise, has once in 20 times
_CHANCE = 0.05
_MOST_SETS = 3  # of columns that share credit, each with a finding of its own
_IGNORED_SHARE = 0.002


@dataclass(frozen=True)
class Finding:
    code: str
    tone: Literal["bad", "warn", "muted", "good"]
    heading: Message | str
    detail: Message | str
    player: int | None = None  # the one to look at
    join: tuple[str, ...] = ()  # columns worth joining

    @property
    def title(self) -> str:
        return str(self.heading)

    @property
    def text(self) -> str:
        return str(self.detail)


_CLEAN = Finding(
    "clean",
    "good",
    Phrase("No sign of a leak or an ID"),
    Phrase("No column gives the outcome away alone, and none in use looks like an ID."),
)


@dataclass(frozen=True)
class Skills:
    """How well each column alone foretells the outcome: 0 is guessing, 1 is certainty."""

    values: Floats
    gains: Floats  # rows × columns: by how much it lessens each row's squared error
    is_auc: bool  # then a skill is 2 AUC − 1; else the share of variance explained

    @property
    def rows(self) -> int:
        return len(self.gains)

    def said(self, skill: float) -> Message:
        if self.is_auc:
            return Phrase("AUC {auc:.2f}", auc=(skill + 1) / 2)
        return Phrase("R² {r2:.2f}", r2=skill)


def lone_skills(
    schema: Schema, cells: Floats, truth: Floats, classes: int
) -> Iterator[Skills | None]:
    """Each row is foretold by the mean outcome of its bin among the other folds' rows."""
    if len(truth) < _FEWEST_LABELS or not np.ptp(truth):
        return
    outcomes = np.eye(classes)[truth.astype(np.intp)] if classes > 2 else truth[:, None]
    outcomes = outcomes - outcomes.mean(axis=0)
    folds, bins = np.arange(len(truth)) % _FOLDS, int(np.clip(np.sqrt(len(truth)), 8, 64))
    skills, gains = np.empty(len(schema.columns)), np.empty(cells.shape)
    for at, column in enumerate(schema.columns):
        codes = binned(cells[:, at], column, bins)
        counts = np.zeros((codes.max() + 1, _FOLDS, 1))
        sums = np.zeros((codes.max() + 1, _FOLDS, outcomes.shape[1]))
        np.add.at(counts, (codes, folds), 1)
        np.add.at(sums, (codes, folds), outcomes)
        others = np.maximum(counts.sum(axis=1, keepdims=True) - counts, 1)
        foretold = ((sums.sum(axis=1, keepdims=True) - sums) / others)[codes, folds]
        gains[:, at] = (outcomes**2 - (outcomes - foretold) ** 2).sum(axis=1)
        if classes == 2:
            skills[at] = 2 * auc(foretold[:, 0], truth == 1) - 1
        else:
            skills[at] = gains[:, at].sum() / (outcomes**2).sum()
        yield None
    yield Skills(np.maximum(skills, 0), gains, classes == 2)


def findings(
    effects: Effects,
    clusters: Sequence[Cluster],
    skills: Skills | None,
    ids: Collection[str],
    splits: Floats | None,
    overfits: Sequence[Overfit] = (),
) -> list[Finding]:
    """The gravest first. `ids` names the columns that look like identifiers."""
    leaks = list(_leaks(effects, clusters, skills)) if skills else []
    grave = [*leaks, *_identifiers(effects, ids)]
    named = {each.player for each in grave}
    grave += [_overfitted(effects, each) for each in overfits if each.player not in named]
    grave += () if leaks else _dominant(effects, skills)
    clean = [_CLEAN] if skills and not grave else []
    return [*grave, *_shared(effects, clusters), *_ignored(effects, splits), *clean]


def in_doubt(found: Sequence[Finding], doubt: Notice) -> list[Finding]:
    """The doubt leads, and nothing counts in favour of a model that may be fed wrongly."""
    rest = (replace(each, tone="muted") if each.tone == "good" else each for each in found)
    return [Finding(doubt.code, "bad", Phrase("Its inputs are in doubt"), doubt), *rest]


def _leaks(effects: Effects, clusters: Sequence[Cluster], skills: Skills) -> Iterator[Finding]:
    for player in effects.order:
        group, share = effects.groups[player], effects.shares[player]
        if share < _LEAK_SHARE:
            return
        skill = skills.values[group].max()
        # On an easy problem many columns do well; a leak stands alone, or with its copies.
        kin = next(each.columns for each in clusters if player in each.players)
        copies = np.isin(effects.schema.names, kin)
        rivals = np.delete(
            skills.values, copies if skills.values[copies].min() >= _LEAK_SKILL else group
        )
        alone = len(rivals) > 0 and skill >= max(_LEAK_SKILL, rivals.max() + _LEAK_LEAD)
        if alone or (skill >= _CERTAIN_SKILL and skills.rows >= _CERTAIN_LABELS):
            text = Phrase(
                "By itself it nearly gives the outcome away ({skill} on {rows:,} rows), and it "
                "takes {share:percent,0} of the credit. If it is recorded after the outcome is "
                "known, drop it and train again.",
                skill=skills.said(skill),
                rows=skills.rows,
                share=share,
            )
            title = Phrase("“{name}” is a likely leak", name=effects.names[player])
            yield Finding("leak", "bad", title, text, player)


def _identifiers(effects: Effects, ids: Collection[str]) -> Iterator[Finding]:
    for player in effects.order:
        named = [effects.schema.names[at] for at in effects.groups[player]]
        if found := [name for name in named if name in ids]:
            share = effects.shares[player]
            text = Phrase(
                "It names rows and says nothing about them, yet takes {share:percent} of the "
                "credit. What is learnt from it will not hold for new rows. Train without it.",
                share=share,
            )
            if share > _IGNORED_SHARE:
                title = Phrase("{names:quoted} looks like an ID", names=found)
                yield Finding("id", "bad", title, text, player)


def _overfitted(effects: Effects, found: Overfit) -> Finding:
    if found.shares is None:
        evidence = Phrase(
            "No gain from it shows when rows are held out in turn, and on these {rows:,} rows its "
            "pushes prove less true than the others.",
            rows=found.rows,
        )
    else:
        evidence = Phrase(
            "On these rows it seems to account for {seeming:percent} of the outcome. With each of "
            "{rows:,} rows held out in turn, it accounts for at most {most:percent}.",
            rows=found.rows,
            most=found.shares[0],
            seeming=found.shares[1],
        )
    text = Phrase(
        "It has {values:,} values, and takes {share:percent,0} of the credit. {evidence} Merge its "
        "rare values, or train without it.",
        values=found.values,
        share=effects.shares[found.player],
        evidence=evidence,
    )
    title = Phrase("“{name}” looks overfitted", name=effects.names[found.player])
    return Finding("overfitted", "warn", title, text, found.player)


def _dominant(effects: Effects, skills: Skills | None) -> Iterator[Finding]:
    if len(effects.names) < 4:
        return
    first, second = effects.order[:2]
    share = effects.shares[first]
    lead = _DOMINANT_LEAD if skills else _UNCHECKED_LEAD
    is_ahead = share >= max(_DOMINANT_SHARE, lead * effects.shares[second])
    if is_ahead and _leads_beyond_chance(effects, skills, first, second):
        text = Phrase(
            "It takes {share:percent,0} of the credit; the next, “{name}”, takes {less:percent,0}. "
            "Check that it is known, and reliable, at the time of predicting.",
            share=share,
            name=effects.names[second],
            less=effects.shares[second],
        )
        title = Phrase("“{name}” dominates the model", name=effects.names[first])
        yield Finding("dominant", "warn", title, text, first)


def _leads_beyond_chance(effects: Effects, skills: Skills | None, first: int, second: int) -> bool:
    """Of equal columns, one leads by the luck of the rows explained or of those trained on."""
    sizes = np.abs(effects.values[:, [first, second]])
    gap = mean_of(sizes[:, 0] - sizes[:, 1], effects.usual_stderr[[first, second]].sum())
    if not gap or gap.low <= 0:
        return False
    if skills is None:
        return True
    ahead, behind = (
        skills.gains[:, group[skills.values[group].argmax()]]
        for group in (effects.groups[first], effects.groups[second])
    )
    # Any of the columns might have come first.
    bar = -ndtri(_CHANCE / len(effects.names)) / np.sqrt(skills.rows)
    return all(gains.mean() > bar * gains.std() for gains in (ahead, ahead - behind))


def _shared(effects: Effects, clusters: Sequence[Cluster]) -> Iterator[Finding]:
    """A wide table has many such sets, which must not bury the other findings."""
    shares = [effects.shares[list(cluster.players)].sum() for cluster in clusters]
    found = [
        (share, cluster)
        for share, cluster in zip(shares, clusters, strict=True)
        if cluster.players[1:] and share > _IGNORED_SHARE
    ]
    found.sort(key=lambda each: -each[0])
    named = len(found) if len(found) <= _MOST_SETS + 1 else _MOST_SETS
    for share, cluster in found[:named]:
        text = Phrase(
            "They move together (rank correlation {correlation:.2f}), so how their "
            "{share:percent,0} of the credit is split between them says little.",
            correlation=cluster.correlation,
            share=share,
        )
        title = Phrase("{names:quoted,3} share credit", names=cluster.columns)
        yield Finding("shared", "warn", title, text, cluster.players[0], cluster.columns)
    if rest := found[named:]:
        title = Phrase("{count:,} more sets of columns share credit", count=len(rest))
        text = Phrase(
            "They have {share:percent,0} of it in all. The Importance page lists them.",
            share=sum(share for share, _ in rest),
        )
        yield Finding("more-shared", "muted", title, text)


def _ignored(effects: Effects, splits: Floats | None) -> Iterator[Finding]:
    # With many columns even an equal share is small.
    least = min(_IGNORED_SHARE, 0.05 / len(effects.names))
    idle = np.flatnonzero(effects.shares < least).tolist()
    never = [at for at in idle if splits is not None and not splits[at]]
    remedy = Phrase("If that is a surprise, check the training data.")
    if never:
        names = [effects.names[at] for at in never]
        title = Phrase("The model ignores {names:quoted,3}", names=names)
        text = Phrase(
            ("No tree asks about it. {remedy}", "No tree asks about any one of them. {remedy}"),
            count=len(never),
            remedy=remedy,
        )
        yield Finding("ignored", "muted", title, text, never[0])
    if seldom := [at for at in idle if at not in never]:
        names = [effects.names[at] for at in seldom]
        title = Phrase("The model hardly uses {names:quoted,3}", names=names)
        text = Phrase(
            (
                "On the rows explained, less than {share:percent,2} of the credit goes to it. "
                "{remedy}",
                "On the rows explained, less than {share:percent,2} of the credit goes to any one "
                "of them. {remedy}",
            ),
            count=len(seldom),
            share=least,
            remedy=remedy,
        )
        yield Finding("ignored", "muted", title, text, seldom[0])

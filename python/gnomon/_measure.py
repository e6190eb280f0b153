"""The results of comparing and advising."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from . import _native
from ._image import png_from
from ._runtime import Path, Record
from ._specs import TABLES, Technique, choose

if TYPE_CHECKING:
    from ._native import Handle


@dataclass(frozen=True)
class Measurement:
    """One technique's figures. Errors are of V, and shares are of all pixels."""

    spec: str
    prepare_ms: float
    query_ms: float
    runs: int
    memory_bytes: int
    mean_error: float
    false_lit: float
    false_dark: float
    penumbra_error: float
    flicker: float
    pareto: bool

    @classmethod
    def _read(cls, row: Record) -> Self:
        return cls(
            *(row[key] for key in ("spec", "prepare_ms", "query_ms", "runs", "memory_bytes")),
            *(row[f"errors.{key}"] for key in ("mean", "false_lit", "false_dark", "penumbra")),
            *(row[key] for key in ("flicker", "is_on_front")),
        )


class Comparison:
    """Techniques measured against converged `ray`. A notebook shows its contact sheet.

    `pandas.DataFrame(comparison.measurements)` makes a table of it.
    """

    def __init__(self, handle: "Handle", facts: Record, rows: list[Record]) -> None:
        self._handle = handle
        self.measurements = [Measurement._read(row) for row in rows if not row["refusal"]]
        self.skipped: dict[str, str] = {
            row["spec"]: row["refusal"] for row in rows if row["refusal"]
        }
        """Why each technique that refused the scene did so."""
        self.device: str = facts["device"]
        self.truth_spec: str = facts["truth_spec"]
        self.truth_ms: float = facts["truth_ms"]

    def __iter__(self) -> Iterator[Measurement]:
        return iter(self.measurements)

    def __len__(self) -> int:
        return len(self.measurements)

    def save(self, path: Path) -> None:
        """Writes a page, .html, or a contact sheet, .png."""
        _native.write_comparison(self._handle, os.fsencode(path))

    def _repr_png_(self) -> bytes | None:
        return png_from(self.save)

    def __repr__(self) -> str:
        lines = [
            f"{each.spec}: {each.prepare_ms + each.query_ms:.2f} ms, error {each.mean_error:.6f}"
            for each in self
        ]
        return "\n".join(lines + [f"{spec}: skipped: {why}" for spec, why in self.skipped.items()])


@dataclass(frozen=True)
class Candidate:
    """A technique that was considered, and `why` it lost. Its figures are 0 unless measured."""

    spec: str
    why: str
    is_measured: bool
    time_ms: float
    mean_error: float
    memory_bytes: int


@dataclass(frozen=True)
class Patent:
    """A pointer to follow up, and no legal advice."""

    number: str
    subject: str
    holder: str
    status: str


@dataclass(frozen=True)
class Advice:
    """The technique to use, and why. Unless it `meets_all` needs and limits, it is the nearest."""

    technique: Technique
    meets_all: bool
    basis: str
    needs: list[str]
    reasons: list[str] = field(repr=False)
    choice: Candidate = field(repr=False)
    rejected: list[Candidate] = field(repr=False)
    patents: list[Patent] = field(repr=False)
    command: str = field(repr=False)

    @property
    def spec(self) -> str:
        """The technique, with the keys that matter spelled out."""
        return self.choice.spec

    @classmethod
    def _read(cls, record: Record) -> Self:
        return cls(
            Technique(record["choice"]["spec"]),
            record["meets_all"],
            TABLES["basis"][record["basis"]],
            [name for bit, name in enumerate(TABLES["need"]) if record["settled.needs"] >> bit & 1],
            record["reasons"],
            Candidate(**record["choice"]),
            [Candidate(**each) for each in record["rejected"]],
            [Patent(**each) for each in record["patents"]],
            record["command"],
        )

    def __str__(self) -> str:
        heading = "Use" if self.meets_all else "Nothing meets the limits. The nearest is"
        reasons = [f"{number}. {reason}" for number, reason in enumerate(self.reasons, 1)]
        rejected = [f"- Not {each.spec}: {each.why}" for each in self.rejected]
        return "\n".join([f"{heading} `{self.spec}`", "", *reasons, "", *rejected])

    def _repr_markdown_(self) -> str:
        return str(self)


def words(given: str | Iterable[str]) -> Sequence[str]:
    """From a list, or from a text with commas between."""
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else list(given)


def need_bits(needs: str | Iterable[str]) -> int:
    return sum({1 << (choose("need", word) or 0) for word in words(needs)})

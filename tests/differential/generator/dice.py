"""Random choices that survive shrinking."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class Unfit(Exception):
    """The operator cannot be written over these inputs."""


class Dice:
    """Each throw ranks its options by a hash, so that removing one option leaves the order of the others.

    An operator whose input has been shrunk therefore makes much the same choices as before.
    With `plain`, every optional feature is left out. With `busy`, the garnishes are common.
    """

    def __init__(self, seed: str, plain: bool = False, busy: bool = False) -> None:
        self._seed = seed
        self._plain = plain
        self._busy = busy
        self._throws = 0

    def chance(self, probability: float) -> bool:
        self._throws += 1
        return not self._plain and self._uniform("") < probability

    def garnish(self, probability: float) -> bool:
        """For what the optimiser moves about, such as a filter. Too many in a deep query leave it no rows."""
        return self.chance(max(probability, min(0.5, 4 * probability)) if self._busy else probability)

    def shuffled(self, options: Iterable[T]) -> list[T]:
        """An option that is given twice is twice as likely to come first."""
        self._throws += 1
        listed = list(options)
        ranks = [self._uniform(f"{option} {listed[:i].count(option)}") for i, option in enumerate(listed)]
        return [listed[i] for i in sorted(range(len(listed)), key=ranks.__getitem__)]

    def pick(self, options: Iterable[T]) -> T:
        return self.some(options, 1)[0]

    def some(self, options: Iterable[T], most: int) -> list[T]:
        """From one to `most` of the options."""
        ranked = self.shuffled(options)
        if not ranked:
            raise Unfit
        return ranked[: 1 if self._plain else 1 + int(self._uniform("count") * most)]

    def _uniform(self, label: str) -> float:
        digest = hashlib.blake2b(f"{self._seed} {self._throws} {label}".encode(), digest_size=6).digest()
        return int.from_bytes(digest) / 2**48


def require(condition: object) -> None:
    if not condition:
        raise Unfit

"""Sets one peer's answers beside ours."""

from dataclasses import dataclass
from statistics import geometric_mean

from answers import Answer

SETTLED = ("proved", "refuted")


def settled(answers: dict[str, Answer]) -> list[str]:
    return [name for name, answer in answers.items() if answer.verdict in SETTLED]


@dataclass
class Match:
    ours: dict[str, Answer]
    theirs: dict[str, Answer]

    @property
    def agreed(self) -> list[str]:
        return [name for name in settled(self.theirs) if self.ours[name].verdict == self.theirs[name].verdict]

    @property
    def disputed(self) -> list[str]:
        return [name for name in settled(self.theirs) if self.ours[name].verdict in SETTLED and name not in self.agreed]

    @property
    def theirs_alone(self) -> list[str]:
        return [name for name in settled(self.theirs) if self.ours[name].verdict == "undecided"]

    def means(self) -> tuple[float, ...]:
        """Ours and theirs, over the claims on which both agree."""
        return tuple(geometric_mean(side[name].seconds for name in self.agreed) for side in (self.ours, self.theirs))

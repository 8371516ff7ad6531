"""Follows who speaks, and to whom, from one quotation to the next."""

from dataclasses import dataclass

from .entity import Entity
from .speech_tags import Quotation

_LONGEST_PAUSE = 60  # words of narration within one conversation


@dataclass
class Turn:
    quotation: Quotation  # its latest
    speaker: Entity | None
    listener: Entity | None


class Dialogue:
    def __init__(self) -> None:
        self.turns: list[Turn] = []  # the latest two

    def turn_of(self, quotation: Quotation, speaker: Entity | None, listener: Entity | None) -> Turn:
        """Takes what a tag says. Where there is none, two people take turns."""
        if self.turns and self.turns[-1].quotation.turn == quotation.turn:
            current = self.turns[-1]
            if speaker is None or current.speaker in (None, speaker):
                current.quotation = quotation
                current.speaker = speaker or current.speaker
                return current
        if self.turns and quotation.first - self.turns[-1].quotation.end > _LONGEST_PAUSE:
            self.turns = []
        previous = self.turns[-1].speaker if self.turns else None
        if speaker is None and len(self.turns) == 2 and self.turns[0].speaker is not previous:
            speaker = self.turns[0].speaker
        listener = listener or previous
        turn = Turn(quotation, speaker, None if listener is speaker else listener)
        self.turns = [*self.turns[-1:], turn]
        return turn

    def replace(self, old: Entity, new: Entity) -> None:
        for turn in self.turns:
            turn.speaker = new if turn.speaker is old else turn.speaker
            turn.listener = new if turn.listener is old else turn.listener

"""Writes a document with speakers as users paste a dialogue: a line for each turn, which opens with `Name:`."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import replace

from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from ...pipelines.text.turns import speakers_of
from .pieces import Labelling


def as_transcript(document: Document, labelling: Labelling) -> tuple[Document, Labelling] | None:
    """Each name joins the cluster of that speaker's "I". None without two speakers, or if the text has turns."""
    has_turns = speakers_of(replace(document, speakers=[]))
    if len(set(document.speakers)) < 2 or not all(document.speakers) or has_turns:
        return None
    language = document.language
    first_person = {form for form, each in language.pronouns.items() if each.person == 1 and not each.is_plural}
    openings = [0, *(document.words[first][0] for first in document.sentence_starts[1:])]
    starts = []  # of each turn
    speakers: list[str] = []
    for opening, speaker in zip(openings, document.speakers, strict=False):
        if not speakers or speaker != speakers[-1]:
            starts.append(opening)
            speakers.append(speaker)
    text = ""
    shifts = []  # how far each turn moves
    names = defaultdict(list)  # where the new text names each speaker
    for start, end, speaker in zip(starts, [*starts[1:], None], speakers, strict=True):
        name = " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", speaker).split()[-2:]) or speaker
        names[speaker].append((len(text), len(text) + len(name)))
        text += language.turn_form.format(name)
        shifts.append(len(text) - start)
        text += f"{document.text[start:end].rstrip()}\n"

    def turn(offset: int) -> int:
        return bisect_right(starts, offset) - 1

    def with_names(clusters: list[list[Span]]) -> list[list[Span]]:
        moved = [
            [(start + shifts[turn(start)], end + shifts[turn(end - 1)]) for start, end in each] for each in clusters
        ]
        votes = Counter(
            (speakers[turn(start)], number)
            for number, cluster in enumerate(clusters)
            for start, end in cluster
            if document.text[start:end].lower() in first_person
        )
        own = {speaker: number for (speaker, number), _ in reversed(votes.most_common())}
        for speaker, number in own.items():
            moved[number] = sorted(moved[number] + names[speaker])
        return moved + [spans for speaker, spans in names.items() if speaker not in own]

    transcript = Document.from_text(text, language)
    return transcript, {scheme: with_names(clusters) for scheme, clusters in labelling.items()}

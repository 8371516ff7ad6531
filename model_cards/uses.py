"""What a model card says of each kind of model: its job, and how to call it."""

from typing import NamedTuple


class Use(NamedTuple):
    tag: str  # the task
    pipeline_tag: str  # the nearest of the Hub's own tasks, as it takes no other
    kind: str
    job: str
    code: str
    result: str

    @property
    def snippet(self) -> str:
        return f"```python\n{self.code}\n```"


def _with_pipeline(name: str, task: str, argument: str) -> str:
    return f"""from transformers import pipeline

model = "PATH_OR_REPO_ID"
{name} = pipeline("{task}", model=model, trust_remote_code=True)
print({name}({argument}))"""


def _with_tensors(auto_class: str, code: str) -> str:
    return f"""import torch
from transformers import {auto_class}, AutoTokenizer

model = "PATH_OR_REPO_ID"
erica = {auto_class}.from_pretrained(model, trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=True)
{code}"""


def _with_mentions(auto_class: str, texts: list[str], shown: str) -> str:
    """The entities are Porto and any Lisbon, in the last of `texts`."""
    names = [name for name in ("Porto", "Lisbon") if name in texts[-1]]
    spans = [(texts[-1].index(name), texts[-1].index(name) + len(name) - 1) for name in names]
    quoted = ", ".join(f'"{text}"' for text in texts)
    code = f"""inputs = tokenizer({quoted}, return_tensors="pt")
mentions = [  # window, first token, last token, entity
    [0, *(inputs.char_to_token(0, character, {len(texts) - 1}) for character in ends), entity]
    for entity, ends in enumerate({spans})  # the first and last character of each name
]
output = erica(**inputs, mentions=torch.tensor(mentions))
print({shown})"""
    return _with_tensors(auto_class, code)


_TEXT = "Marta left Porto for Lisbon."
_QUESTION = "Where did Marta go?"

COREFERENCE = Use(
    "coreference-resolution",
    "token-classification",
    "A coreference model",
    "it finds which phrases of a text name the same thing",
    _with_pipeline("coref", "coreference", '"Marta lost her key. She looked for it everywhere."'),
    "The result lists clusters of mentions. Offsets count characters, and ends are exclusive. Pass singletons=True to "
    "keep mentions that join no cluster.",
)
_ENCODER = Use(
    "feature-extraction",
    "feature-extraction",
    "An ERICA encoder",
    "it gives vectors for the entities of a text, and for the relations between them",
    _with_mentions("AutoModel", [_TEXT], "output.entity_vectors.shape"),
    "An entity's vector is the mean of its mentions. Pass pairs of entities to get their relation vectors too.",
)
_USES = {
    "EventCorefModel": Use(
        "event-coreference",
        "token-classification",
        "An event coreference model",
        "it finds the words that name an event, and which of them name the same one",
        _with_pipeline(
            "events",
            "event-coreference",
            '["A strong earthquake struck Lima on Monday.", "A quake hit Lima on Monday, officials said."], '
            "cross_document=True",
        ),
        "Each result lists clusters of triggers, with their types and arguments. With cross_document=True, the results "
        "share their clusters' ids. Pass singletons=True to keep events that are named once.",
    ),
    "EricaModel": _ENCODER,
    "EricaForPreTraining": _ENCODER,
    "EricaForDocumentRelationExtraction": Use(
        "relation-extraction",
        "token-classification",
        "A relation extraction model",
        "it finds the facts that a text states about given entities",
        _with_pipeline(
            "extract", "relation-extraction", '{"text": "Marta was born in Porto.", "entities": [[[0, 5]], [[18, 23]]]}'
        ),
        "Each entity is a list of its mentions, in characters. The result lists scored relations, whose head and tail "
        "index the entities. With anaphor installed, or with the option coreference_model, it takes plain text too.",
    ),
    "EricaForRelationClassification": Use(
        "relation-classification",
        "text-classification",
        "A relation classifier",
        "it names the relation between two marked phrases of a sentence",
        _with_mentions(
            "AutoModelForSequenceClassification",
            ["The train from @ Porto @ stops in # Lisbon #."],
            "erica.config.id2label[int(output.logits.argmax())]",
        ),
        "At signs go around the head, which is entity 0, and hash signs around the tail.",
    ),
    "EricaForEntityTyping": Use(
        "entity-typing",
        "text-classification",
        "An entity typing model",
        "it gives types to a marked phrase of a sentence",
        _with_mentions(
            "AutoModelForTextEncoding",
            ["The train stops in @ Porto @."],
            "dict(zip(erica.config.id2label.values(), output.logits[0].sigmoid().tolist()))",
        ),
        "At signs go around the mention. Each type has a probability of its own, so several may hold.",
    ),
    "EricaForMultipleChoice": Use(
        "multiple-choice",
        "multiple-choice",
        "A multiple-choice model",
        "it picks which of some phrases in a text answers a question",
        _with_mentions("AutoModelForMultipleChoice", ["residence Marta", _TEXT], "output.logits.softmax(1)"),
        "Each candidate is an entity, whose mentions are its occurrences.",
    ),
    "EricaForQuestionAnswering": Use(
        "question-answering",
        "question-answering",
        "A question answering model",
        "it finds the span of a text that answers a question",
        _with_tensors(
            "AutoModelForQuestionAnswering",
            f"""inputs = tokenizer("{_QUESTION}", "{_TEXT}", return_token_type_ids=True, return_tensors="pt")
output = erica(**inputs)
first, last = torch.stack([output.start_logits[0], output.end_logits[0]]).argmax(1)
print(tokenizer.decode(inputs.input_ids[0, first : last + 1]))""",
        ),
        "Inputs and outputs are those of any extractive model in transformers.",
    ),
}


def use_of(class_name: str) -> Use:
    return _USES.get(class_name, COREFERENCE)

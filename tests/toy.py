"""Tiny encoders, and a corpus of made-up stories that they can learn in seconds."""

import json
import random
import re
import string

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

ARCHITECTURES = ["bert", "roberta", "modernbert"]
_WOMEN, _MEN = ["Marta", "Lena", "Nadia"], ["Ravi", "Omar", "Tomas"]
_THINGS = ["key", "boat", "coat", "map"]
# A mention is [words|entity].
_SENTENCES = [
    "[She|w] lost [her|w] {thing}.",
    "[He|m] didn’t find [his|m] {thing}.",
    "Later [{woman}|w] thanked [him|m].",
    "[{man}|m] waved at [her|w].",
    "The rain went on.",
]
TEXTS = ["Marta met Ravi. She lost her key. He didn’t find his boat.", "Omar met Lena. Later Lena thanked him."]


def story(seed):
    """A record in the plain JSON form."""
    chance = random.Random(seed)
    opening = chance.choice(["[{woman}|w] met [{man}|m].", "[{man}|m] met [{woman}|w]."])
    marked = " ".join([opening, *chance.sample(_SENTENCES, 4)]).format(
        woman=chance.choice(_WOMEN), man=chance.choice(_MEN), thing=chance.choice(_THINGS)
    )
    text, clusters = "", {}
    for plain, words, entity in re.findall(r"([^[]+)|\[(.+?)\|(.)\]", marked):
        if words:
            clusters.setdefault(entity, []).append([len(text), len(text) + len(words)])
        text += plain or words
    return {"id": f"story-{seed}", "text": text, "clusters": list(clusters.values())}


def questions(seeds):
    """In SQuAD's form: who met whom in each story."""
    paragraphs = []
    for text in (story(seed)["text"] for seed in seeds):
        first, _, second = re.findall(r"\w+", text)[:3]
        pairs = [(f"Who met {second}?", first), (f"Whom did {first} meet?", second)]
        asked = [
            {"question": ask, "answers": [{"text": name, "answer_start": text.index(name)}]} for ask, name in pairs
        ]
        paragraphs.append({"context": text, "qas": asked})
    return {"data": [{"paragraphs": paragraphs}]}


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def write_encoder(folder, architecture="bert", layers=1):
    tokenizer = _word_pieces() if architecture == "bert" else _byte_pairs()
    ids = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("pad", "cls", "sep")}
    if architecture == "modernbert":
        layers = max(layers, 2)  # older transformers wants a layer of each kind of attention
    config = AutoConfig.for_model(
        architecture,
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=512,  # large enough for int8
        num_hidden_layers=layers,
        num_attention_heads=2,
        max_position_embeddings=520,
        bos_token_id=ids["cls_token_id"],
        eos_token_id=ids["sep_token_id"],
        **ids,
    )
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def _word_pieces():
    special = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
    words = sorted({word for seed in range(20) for word in re.findall(r"\w+", story(seed)["text"].lower())})
    letters = string.ascii_lowercase + string.digits
    pieces = dict.fromkeys([*special, *words, *string.punctuation, *letters, *(f"##{each}" for each in letters)])
    tokenizer = Tokenizer(models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    return _wrap(tokenizer, special)


def _byte_pairs():
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=special, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([story(seed)["text"] for seed in range(20)], trainer)
    return _wrap(tokenizer, special)


def _wrap(tokenizer, special):
    first, _, last, *_ = special
    single = f"{first} $A {last}"
    tokenizer.post_processor = processors.TemplateProcessing(single, f"{single} $B {last}", [(first, 0), (last, 2)])
    names = ["cls_token", "pad_token", "sep_token", "unk_token", "mask_token"]
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, **dict(zip(names, special, strict=True)))


def fact_story(seed):
    """A record with entities and relations: a woman, her thing, a man, and the rain."""
    chance = random.Random(seed)
    woman, thing, man = names = [chance.choice(each) for each in (_WOMEN, _THINGS, _MEN)]
    sentences = [f"{woman} lost her {thing}.", f"{man} waved at {woman}.", "The rain went on."]
    text = " ".join(chance.sample(sentences, 3))
    entities = [[list(found.span()) for found in re.finditer(name, text)] for name in [*names, "rain"]]
    relations = [{"head": 0, "tail": 1, "relation": "R1", "label": "lost"}]
    relations += [{"head": 2, "tail": 0, "relation": "R2", "label": "waved at"}]
    return {"text": text, "entities": entities, "relations": relations}


def typed_mention(seed):
    """People have two types."""
    story = fact_story(seed)
    types = [["person", "woman"], ["thing"], ["person", "man"]][seed % 3]
    return {"text": story["text"], "mention": story["entities"][seed % 3][0], "types": types}


def choice_question(seed):
    """In WikiHop's form."""
    story = fact_story(seed)
    woman, thing, man, rain = (story["text"][slice(*spans[0])].lower() for spans in story["entities"])
    candidates = sorted([thing, man, woman, rain, "absent"])
    return {"query": f"lost {woman}", "supports": story["text"].split(". "), "candidates": candidates, "answer": thing}


_HAPPENINGS = {"lost": "loss", "found": "find"}
_NEWS = [("Marta", "key", "rain"), ("Ravi", "boat", "wind"), ("Lena", "map", "snow"), ("Omar", "coat", "fog")]


def report(seed):
    """A record of events, with a parse and no arguments. Reports whose seeds are four apart tell one story."""
    chance, (name, thing, weather) = random.Random(seed), _NEWS[seed % 4]
    sentences = [[name, chance.choice([*_HAPPENINGS]), "the", thing, "."] for _ in range(3)]
    sentences.insert(chance.randrange(4), ["The", weather, "went", "on", "."])
    record = {"sentences": sentences, "events": [], "entities": [], "parse": []}
    start = 0
    for words in sentences:
        verb = len(record["parse"]) + 1
        record["parse"] += [[verb, "nsubj"], [verb, "ROOT"], [verb + 2, "det"], [verb, "dobj"], [verb, "punct"]]
        spans = [{"start": start + m.start(), "end": start + m.end()} for m in re.finditer(r"\S+", " ".join(words))]
        if kind := _HAPPENINGS.get(words[1]):
            labels = {"type": kind, "attributes": {"realis": "actual", "tense": kind}}
            record["events"].append(spans[1] | labels | {"cluster": f"{kind} of {thing}"})
            record["entities"] += [spans[0] | {"cluster": name}, spans[3] | {"cluster": thing}]
        start = spans[-1]["end"] + 1
    return record


REPORTS = [
    "Marta lost the key. The rain went on. Marta found the key. Marta lost the key.",
    "Ravi lost the boat. The wind went on.",
    "The rain went on. Marta found the key.",
]

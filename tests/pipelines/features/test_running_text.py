"""Words that are tokenised together, by a small vocabulary that works as XLM-R's does."""

import json

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoTokenizer, pipeline

from anaphor import AnaphorError, CorefQAConfig, Document, SpanCorefModel
from anaphor.pipelines.features.words import Featurizer
from anaphor.pipelines.runtimes.tensors import as_tensors
from anaphor.pipelines.text.prose import Prose
from anaphor.training.recipe import Stage
from anaphor.training.tasks.noise import with_noise
from anaphor.training.tasks.pieces import Piece, collate_pieces
from tests import toy
from tests.results import assert_well_formed

CHINESE = "北京大学的学生说：“他说我的书很好。”其他人走了。"
PIECES = "北京大学 学生 他说 我的 其他人 ：“ 。” ▁he ▁did ▁didn ▁said ▁qu il ▁the"


@pytest.fixture(scope="module")
def tokenizer():
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces = dict.fromkeys([*special, *PIECES.split(), *f"▁{CHINESE}abcdefghijklmnopqrstuvwxyz',.\"()"])
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    return toy._wrap(backend, special)


@pytest.fixture(scope="module")
def featurizer(tokenizer):
    return Featurizer(tokenizer, 64, reads_running_text=True)


@pytest.fixture(scope="module")
def model(tiny_encoder):
    torch.manual_seed(0)
    settings = {"head_size": 16, "window_size": 64, "max_mention_width": 6, "proposal_threshold": 0.0}
    return SpanCorefModel.from_encoder(tiny_encoder("roberta"), reads_running_text=True, **settings).eval()


def tokens_of(featurizer, document):
    batch = featurizer.collate([featurizer.encode(document)])
    return " ".join(featurizer.tokenizer.convert_ids_to_tokens(batch.input_ids[1:-1].tolist()))


def test_tokens_run_over_characters_but_break_around_pronouns(featurizer):
    expected = "▁ 北京大学 的 学生 说 ：“ 他 说 我 的 书 很 好 。” 其他人 走 了 。"
    assert tokens_of(featurizer, Document.from_text(CHINESE)) == expected
    for spelled in CHINESE.replace("学生", "**学**生"), " ".join(CHINESE):
        assert tokens_of(featurizer, Prose.of(Document.from_text(spelled)).in_place) == expected


def test_a_word_gains_no_space_and_a_corpus_reads_as_typed_text(featurizer):
    typed = tokens_of(featurizer, Document.from_text('he said, "he didn’t (qu’il)."'))
    assert typed == "▁he ▁said , ▁ \" h e ▁didn ' t ▁ ( q u ' il ) . \""
    words = ["he", "said", ",", "``", "he", "did", "n't", "-LRB-", "qu'", "il", "-RRB-", ".", "''"]
    assert tokens_of(featurizer, Document.from_sentences([words])) == typed


def test_characters_of_one_token_start_alike_and_can_be_told_apart(featurizer, model):
    def edges(document):
        batch = as_tensors(featurizer.collate([featurizer.encode(document)]))
        tokens = model.read(batch)
        return tokens[batch.first_tokens], tokens[batch.last_tokens]

    firsts, _ = edges(Document.from_text(CHINESE))
    assert len(firsts[:4].unique(dim=0)) == 1
    for parameter in model.part_reader.parameters():
        torch.nn.init.normal_(parameter)
    firsts, lasts = edges(Document.from_text("北京大学的学生"))
    assert len(firsts[:4].unique(dim=0)) == 4
    given_firsts, given_lasts = edges(Document.from_sentences([["北京大学", "的", "学生"]]))
    torch.testing.assert_close((given_firsts, given_lasts), (firsts[[0, 4, 5]], lasts[[3, 4, 6]]))


@pytest.mark.parametrize("kind", ["sentencepiece", "bert", "roberta"])
@pytest.mark.parametrize(
    "text", ["北京大学" * 80, CHINESE * 9, "x" * 500 + "\ue000\u0301北京 " + toy.TEXTS[0], "\u0301"]
)
def test_every_word_reaches_a_window_that_fits(tokenizer, tiny_encoder, kind, text):
    tokenizer = tokenizer if kind == "sentencepiece" else AutoTokenizer.from_pretrained(tiny_encoder(kind))
    featurizer = Featurizer(tokenizer, 16, separates_paragraphs=True, reads_running_text=True)
    words = featurizer.encode(Document.from_text(text))
    batch = featurizer.collate([words, words[1:]])
    assert max(batch.window_lengths) <= 16
    holders = np.append(np.arange(len(batch.input_ids)), batch.token_parts[:, 0])
    edges = np.column_stack([holders[batch.first_tokens], holders[batch.last_tokens]])
    assert len(edges) == 2 * len(words) - 1 and (np.diff(edges.ravel()) >= 0).all()
    assert not np.isin(batch.input_ids[edges], [tokenizer.cls_token_id, tokenizer.sep_token_id]).any()


def test_a_hidden_token_hides_all_its_characters(featurizer):
    words = featurizer.encode(Document.from_text("学生说北京大学"))
    batch = featurizer.collate([words.masked(np.arange(len(words)) == 3, featurizer.tokenizer.mask_token_id)])
    decoded = featurizer.tokenizer.convert_ids_to_tokens
    assert decoded(batch.input_ids[1:-1].tolist()) == ["▁", "学生", "说", "<mask>"]
    assert decoded(batch.token_parts[:, -1].tolist()) == ["学", "生", *["<mask>"] * 4]


def test_noise_changes_only_english_words_and_a_mixed_batch_teaches_the_places(featurizer, model):
    stage = Stage(name_hiding=1, lowercase_share=1, token_masking=0)
    texts = {'"Ana" said he did.': [(1, 4), (11, 13)], "Ana说he在北京大学见了北京": [(0, 3), (4, 6)]}
    pieces = [Piece.whole(Document.from_text(text), {"ontonotes": [own]}, featurizer) for text, own in texts.items()]
    english, chinese = (with_noise(each, stage, featurizer, np.random.default_rng(0)) for each in pieces)
    assert english.words.spellings[1] == "the" and english.words.columns["spaced"][1:3].tolist() == [False, True]
    assert chinese.words.spellings == pieces[1].words.spellings
    model(**collate_pieces([english, chinese], featurizer)).loss.backward()
    assert all(each.grad.any() for each in (model.part_reader.places_from_end, model.part_reader.widening))


@pytest.mark.parametrize("runtime", ["torch", "onnx"])
def test_a_pipeline_reads_a_mixed_batch(model, tokenizer, runtime):
    if runtime == "onnx":
        pytest.importorskip("onnxruntime")
    coref = pipeline("coreference", model=model, tokenizer=tokenizer, device="cpu", runtime=runtime)
    texts = [CHINESE, toy.TEXTS[0], ""]
    results = coref(texts, singletons=True, resolve=True, speech=True, chunks="sentences")
    for result, text in zip(results, texts, strict=True):
        assert_well_formed(result, text)
    assert [result["language"] for result in results] == ["zh", "en", None]


def test_it_is_trained_and_saved(train, tmp_path):
    record = {"text": "北京大学很大。它在北京。", "clusters": [[[0, 4], [7, 8]]]}
    file = toy.write_records(tmp_path / "mixed.jsonl", [record, *map(toy.story, range(4))])
    config = {"head_size": 16, "window_size": 32, "max_mention_width": 4, "reads_running_text": True}
    assert train(tmp_path / "run", "--train-file", file, "--config", json.dumps(config)) == 0
    trained = SpanCorefModel.from_pretrained(tmp_path / "run")
    assert trained.part_reader is not None and "zh" in trained.config.languages


def test_corefqa_refuses_it():
    with pytest.raises(AnaphorError, match="reads_running_text"):
        CorefQAConfig(reads_running_text=True)

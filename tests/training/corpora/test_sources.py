from dataclasses import replace

import datasets
import pytest

from anaphor.configuration.errors import AnaphorError
from anaphor.pipelines.text.document import Document
from anaphor.training.corpora import format_document, from_dataset, load_corpus
from anaphor.training.corpora.hub import to_dataset
from anaphor.training.corpora.sources import read_corpus

TRAIN = replace(Document.from_text("Marta lost her key."), id="a", clusters=[[(0, 5), (11, 14)]])
DEV = replace(Document.from_sentences([["Hello"]], ["Ben"]), id="b")


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path_factory):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path_factory.mktemp("cache"))


def count_mentions(documents):
    return sum(len(spans) for document in documents for spans in document.clusters)


def test_a_dataset_holds_whole_documents(save):
    dataset = load_corpus(save("a.jsonl", format_document(TRAIN, "jsonl")))
    assert dataset.column_names == ["id", "text", "words", "sentence_starts", "speakers", "clusters"]
    assert from_dataset(dataset.with_format("numpy")) == [TRAIN]
    assert from_dataset(to_dataset([DEV, Document.from_text("")])) == [DEV, Document.from_text("")]


def test_a_bad_row_is_named():
    dataset = datasets.Dataset.from_dict({"sentences": [["a"], ["b"]], "clusters": [[], []]})
    with pytest.raises(AnaphorError, match="row 0: sentences"):
        from_dataset(dataset)


def test_saved_datasets(tmp_path):
    datasets.DatasetDict(train=to_dataset([TRAIN]), validation=to_dataset([DEV])).save_to_disk(tmp_path)
    assert read_corpus(tmp_path, "dev") == [DEV]
    assert read_corpus(tmp_path / "train", "test") == [TRAIN]
    with pytest.raises(AnaphorError, match="no test split; it has train, validation"):
        read_corpus(tmp_path, "test")


def test_parquet(tmp_path):
    to_dataset([TRAIN]).to_parquet(tmp_path / "train.parquet")
    to_dataset([DEV]).to_parquet(tmp_path / "dev.parquet")
    assert read_corpus(tmp_path, "validation") == [DEV]
    assert read_corpus(tmp_path / "train.parquet", "train") == [TRAIN]


def test_only_what_looks_like_an_id_goes_to_the_hub(monkeypatch, tmp_path):
    monkeypatch.setattr(datasets, "load_dataset", lambda name: {"test": to_dataset([replace(DEV, id=name)])})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    assert read_corpus("owner/corpus-v1.0", "test")[0].id == "owner/corpus-v1.0"
    for missing in "litbnk", "owner/a.conll", "owner/a.txt", "data/absent", "./a/b", "a/b/c":
        with pytest.raises(AnaphorError, match="no such file"):
            read_corpus(missing, "test")


@pytest.mark.parametrize(
    "names", [("train/a.jsonl", "development/test_b.jsonl"), ("en-train.jsonl", "dev.english.jsonlines")]
)
def test_a_folder_gives_the_split_that_its_paths_name(save, tmp_path, names):
    for name, document in zip(names, [TRAIN, DEV], strict=True):
        save(name, format_document(document, "jsonl"))
    assert read_corpus(tmp_path, "dev") == [DEV]
    with pytest.raises(AnaphorError, match="no test split"):
        read_corpus(tmp_path, "test")
    save("more.jsonl", format_document(DEV, "jsonl"))
    with pytest.raises(AnaphorError, match=r"more\.jsonl: names no split"):
        read_corpus(tmp_path, "dev")


def test_a_folder_without_splits_is_read_whole(save, tmp_path):
    save("a.jsonl", format_document(TRAIN, "jsonl"))
    save("blood_test.conll", format_document(DEV, "conll"))
    assert read_corpus(tmp_path, "train") == [TRAIN, DEV]


def test_gum_trains_without_non_commercial_genres(save, tmp_path, monkeypatch):
    names = "  * GUM_news_a\n  * GUM_fiction_b\n  * GUM_reddit_c\n"
    save("gum/splits.md", f"# Splits\n## dev\n{names}## test2\n  * GENTLE_x_y\n## train\n{names}")
    for name in "GUM_news_a", "GUM_fiction_b":
        save(f"gum/dep/{name}.conllu", format_document(replace(DEV, id=name), "conllu"))
    monkeypatch.setenv("ANAPHOR_DATA_DIR", str(tmp_path))
    assert [document.id for document in read_corpus("gum", "train")] == ["GUM_news_a"]
    assert len(read_corpus("gum", "dev", data_dir=tmp_path / "gum")) == 2


def test_missing_corpora_and_splits_say_what_to_do(tmp_path):
    with pytest.raises(AnaphorError, match=r"git clone https://github\.com/dbamman/litbank "):
        read_corpus("litbank", "test", data_dir=tmp_path)
    (tmp_path / "coref" / "conll").mkdir(parents=True)
    with pytest.raises(AnaphorError, match="lrec2020-coref"):
        read_corpus("litbank", "test", data_dir=tmp_path)
    with pytest.raises(AnaphorError, match="train, dev"):
        read_corpus("litbank", "eval", data_dir=tmp_path)


def test_real_litbank(corpora_dir):
    documents = read_corpus("litbank", "test", data_dir=corpora_dir("litbank"))
    assert (len(documents), count_mentions(documents)) == (10, 2832)


def test_real_gum_and_ontogum_share_their_text(corpora_dir):
    gum, ontogum = (read_corpus(name, "test", data_dir=corpora_dir("gum")) for name in ("gum", "ontogum"))
    assert (len(gum), count_mentions(gum), count_mentions(ontogum)) == (30, 7927, 3581)
    assert [replace(each, clusters=[]) for each in gum] == [replace(each, clusters=[]) for each in ontogum]

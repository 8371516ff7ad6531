import io
import json
from pathlib import Path

import pytest

from anaphor import AnaphorError
from anaphor.cli import main
from anaphor.commands import loading
from anaphor.commands.evaluate import CORPUS_TASKS
from tests import toy
from tests.results import assert_well_formed, phrases

TEXT = toy.TEXTS[0]
PHRASES = [["Marta", "She", "her"], ["Ravi", "He", "his"]]


@pytest.fixture
def run(capsys, toy_model, tmp_path, monkeypatch):
    """Runs a command in an empty folder, with the toy model, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def command(name, *arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        model = [] if name == "score" else ["--model", str(toy_model)]
        return main([name, *model, *map(str, arguments)]), *capsys.readouterr()

    return command


def test_predict_reads_arguments_files_and_standard_input(run):
    windows_text = TEXT.replace(". ", ".\r\n")
    Path("a.txt").write_bytes(windows_text.encode("utf-8-sig"))
    Path("empty.txt").touch()
    status, output, errors = run("predict", "--text", TEXT, "a.txt", "empty.txt", "-", stdin=TEXT.encode())
    results = [json.loads(line) for line in output.splitlines()]
    assert (status, errors) == (0, "")
    assert [*map(phrases, results)] == [PHRASES, PHRASES, [], PHRASES]
    assert [result.get("id") for result in results] == [None, "a.txt", "empty.txt", None]
    assert_well_formed(results[1], windows_text)


def test_predict_takes_another_encoding(run):
    Path("a.txt").write_bytes(TEXT.encode("cp1252"))
    error = "anaphor: error: a.txt:1: not utf-8 text; name the file's encoding with --encoding\n"
    assert run("predict", "a.txt") == (1, "", error)
    assert json.loads(run("predict", "a.txt", "--encoding", "cp1252")[1])["text"] == TEXT


def test_naming_the_default_encoding_still_skips_a_byte_order_mark(run):
    Path("a.txt").write_bytes(TEXT.encode("utf-8-sig"))
    assert json.loads(run("predict", "a.txt", "--encoding", "UTF-8")[1])["text"] == TEXT


def test_predict_clusters_the_mentions_that_a_record_gives(run):
    toy.write_records(Path("in.jsonl"), [{"text": TEXT, "mentions": [[0, 5], [25, 28]]}, {"text": TEXT}])
    assert [phrases(json.loads(line)) for line in run("predict", "in.jsonl")[1].splitlines()] == [
        [["Marta", "her"]],
        PHRASES,
    ]


@pytest.mark.parametrize("suffix", ["jsonl", "conll", "conllu"])
def test_predictions_in_each_format_score_as_evaluate_does(run, suffix):
    stories = [toy.story(seed) for seed in range(100, 103)]
    stories[0]["clusters"][0].append([6, 9])  # so that the score is not perfect
    key = toy.write_records(Path("key.jsonl"), stories)
    assert run("predict", key, "--output", f"out.{suffix}") == (0, "", "")
    scores = json.loads(run("score", key, f"out.{suffix}", "--json")[1])
    assert 0.5 < scores["conll"] < 1
    status, output, errors = run("evaluate", "--corpus", key, "--json")
    evaluated = json.loads(output)
    replacements = evaluated.pop("replacements")
    assert (status, evaluated) == (0, scores)
    assert replacements["right"] == 1 and 0.5 < replacements["covered"] < 1  # a "her" before a noun stays
    assert "3 documents: scheme custom" in errors
    assert f"{100 * scores['conll']:.1f}" in run("score", key, f"out.{suffix}")[1]


def test_a_gold_mention_that_the_model_cannot_give_counts_as_missed(run):
    too_wide, inside_a_word = [16, 32], [39, 41]
    clusters = [[[0, 5], [16, 19], [25, 28]], [[10, 14], [34, 36], [49, 52]], [too_wide, inside_a_word]]
    key = toy.write_records(Path("key.jsonl"), [{"text": TEXT, "clusters": clusters}])
    mentions = json.loads(run("evaluate", "--corpus", key, "--json")[1])["mentions"]
    assert (mentions["recall"], mentions["precision"]) == (6 / 8, 1)


def test_errors_tell_detection_from_linking(run):
    clusters = [[[0, 5], [16, 19], [25, 28]], [[10, 14], [34, 36], [49, 52]], [[16, 32]]]
    command = ["evaluate", "--corpus", toy.write_records(Path("key.jsonl"), [{"text": TEXT, "clusters": clusters}])]
    assert "Missed mentions: 1\n  Marta met Ravi. [She lost her key]. He" in run(*command, "--errors")[1]
    _, output, errors = run(*command, "--errors", "--gold-mentions", "--json")
    assert json.loads(output)["errors"]["missed_mentions"]["count"] == 0
    assert "gold mentions" in errors


@pytest.mark.parametrize(
    ("corpus", "model"),
    [
        ("gap", "span-small-en"),
        ("mine.conll", "span-small-en"),
        ("ecbplus", "event-base-en"),
        ("redocred", "erica-docred-small-en"),
    ],
)
def test_evaluate_picks_the_default_model_by_the_corpus(corpus, model, monkeypatch, capsys):
    def stop_at(name):
        raise AnaphorError(name)

    monkeypatch.setattr(loading, "locate", stop_at)
    assert main(["evaluate", "--corpus", corpus]) == 1
    assert capsys.readouterr().err == f"anaphor: error: {model}\n"


def test_the_help_of_evaluate_lists_every_named_corpus(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    with pytest.raises(SystemExit):
        main(["evaluate", "--help"])
    assert f" {', '.join(CORPUS_TASKS)}, or a file" in capsys.readouterr().out


def test_words_that_only_differ_get_a_warning(run):
    Path("key.conll").write_text("Al (1)\nhe (1)\n")
    Path("response.conll").write_text("Bo (1)\nhe (1)\n")
    status, output, errors = run("score", "key.conll", "response.conll", "--json")
    assert (status, json.loads(output)["conll"]) == (0, 1)
    assert errors.startswith("anaphor: warning: response.conll:1")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score good.conll open.conll", "open.conll:2: "),
        ("score good.conll short.conll", "short.conll:1: "),
        ("score good.conll gone.conll", "gone.conll: no such file"),
        ("predict good.conll gone.txt", "gone.txt: no such file"),
        ("predict good.conll --format conll --resolve", "--resolve needs --format json"),
        ("predict good.conll --output good.conll", "is an input file"),
        ("predict good.conll --output gone/out.json", "cannot be written"),
        ("predict good.conll --output kept.json --scheme ace", "the valid ones are: custom"),
        ("predict good.conll --output kept.json --model ./gone", "no such folder"),
        ("predict good.conll --model .", "cannot load the model"),
        ("predict good.conll --output kept.json --runtime onyx", "did you mean 'onnx'"),
        ("predict good.conll --device abacus", "abacus"),
        ("evaluate --corpus litbank --data-dir .", "git clone"),
        ("evaluate --corpus good.conll --split all", "the splits are train, dev"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(run, arguments, message):
    files = {
        "good.conll": "Al (1)\nhe (1)\n",
        "open.conll": "Al (1)\nhe (1\n",
        "short.conll": "Al (1)\n",
        "kept.json": "earlier results",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    status, output, errors = run(*arguments.split())
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


@pytest.mark.filterwarnings("ignore:Use 'content=:DeprecationWarning")
def test_a_revision_picks_a_branch_of_a_model_on_the_hub(run, hub, toy_model):
    assert main(["push", str(toy_model), "marta/model", "--revision", "v2"]) == 0  # main stays empty
    key = toy.write_records(Path("key.jsonl"), [toy.story(100)])
    for command in (["predict", key], ["evaluate", "--corpus", key]):
        on_hub = [*command, "--model", "marta/model"]
        assert run(*on_hub, "--revision", "v2") == run(*command)
        assert run(*on_hub)[0] == 1
        assert "v3" in run(*on_hub, "--revision", "v3")[2]
        assert "--revision is for a model on the Hub" in run(*command, "--revision", "v2")[2]

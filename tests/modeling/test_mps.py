"""On a Mac, torch runs on MPS, which lacks float64 and many operators. These tests need no Mac.

They watch what each method asks of torch. `mps_operators.txt` lists the operators that it may ask for, and is checked
against the installed torch's own table of kernels. `.ci/floors` makes that check with the oldest torch that we accept.
"""

from importlib.resources import files
from pathlib import Path

import pytest
import torch
import yaml
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import AutoTokenizer, pipeline

import anaphor
from anaphor.pipelines.features.queries import QueryFeaturizer
from anaphor.pipelines.runtimes.tensors import as_tensors
from tests import toy
from tests.modeling.clusters import corefqa_clusters, span_clusters
from tests.modeling.corefqa import test_model as corefqa
from tests.modeling.events import test_model as events
from tests.modeling.span import test_model as span

start = events.start  # a fixture

ALLOWED = set(Path(__file__).with_name("mps_operators.txt").read_text(encoding="utf-8").split())
# torch picks these itself for attention, by its version and the device.
TORCHS_CHOICE = ("_scaled_dot_product_flash_attention_for_cpu", "_safe_softmax", "_transformer_encoder_layer_fwd")


class Watch(TorchDispatchMode):
    """On leaving, it fails if anything was asked of torch that a Mac may lack."""

    def __init__(self):
        super().__init__()
        self.lacking = set()

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        result = operator(*arguments, **options or {})
        name = operator.__name__.removesuffix(".default")
        dtypes = {each.dtype for each in tree_leaves([arguments, result]) if isinstance(each, torch.Tensor)}
        if operator.namespace == "aten" and name not in ALLOWED and not name.startswith(TORCHS_CHOICE):
            self.lacking.add(name)
        if any(dtype == torch.float64 or dtype.is_complex for dtype in dtypes):
            self.lacking.add(f"{name} in float64 or complex numbers")
        if name in ("mm", "bmm", "addmm", "mv", "dot", "index_add") and not result.is_floating_point():
            self.lacking.add(f"{name} of integers")
        if name.startswith(("floor_divide", "remainder", "div.Tensor_mode")) and (arguments[0].abs() > 2**24).any():
            self.lacking.add(f"{name} of numbers that float32 rounds")
        return result

    def __exit__(self, *failure):
        super().__exit__(*failure)
        assert not self.lacking, f"not known to run on MPS: {sorted(self.lacking)}"


@pytest.fixture(scope="module")
def runs_on_mps():
    text = files("torchgen").joinpath("packaged/ATen/native/native_functions.yaml").read_text(encoding="utf-8")
    table = {entry["func"].partition("(")[0]: entry for entry in yaml.load(text, yaml.CSafeLoader)}

    def runs(name):
        entry = table[name]
        backends = [backend.strip() for group in entry.get("dispatch", {}) for backend in group.split(",")]
        if "MPS" in backends:
            return True
        if "structured_delegate" in entry:
            return runs(entry["structured_delegate"])
        if ("CPU" in backends or "ufunc_inner_loop" in entry) and "CompositeExplicitAutograd" not in backends:
            return False
        # It is made of other operators, and the work may be left to a private one.
        stem = name.partition(".")[0]
        return all(runs(helper) for helper in (f"_{stem}", f"_{stem}_helper") if helper in table)

    return runs


def test_torch_has_every_listed_operator_on_mps(runs_on_mps):
    assert [name for name in sorted(ALLOWED) if not runs_on_mps(name)] == []
    assert not runs_on_mps("mkldnn_rnn_layer")


@pytest.mark.parametrize(
    "work",
    [
        lambda matrix: matrix.cummax(0),
        lambda matrix: matrix.unique(dim=0),
        lambda matrix: torch.linalg.qr(matrix),
        lambda matrix: matrix.double(),
        lambda matrix: matrix.long() @ matrix.long(),
        lambda matrix: (matrix.long() * 2**30) % 7,
    ],
)
def test_the_watch_notices(work):
    with pytest.raises(AssertionError, match="not known to run on MPS"), Watch():
        work(torch.eye(2))


def test_autocast_can_be_turned_off():
    with torch.autocast("mps", enabled=False):
        pass


def train_and_predict(model, inputs, labels):
    with Watch():
        model.train()(**inputs, **labels).loss.backward()
        with torch.no_grad():
            model.eval()(**inputs)


@pytest.mark.parametrize("methods", span.METHODS)
def test_span_models(methods, tiny_encoder, featurize):
    model = anaphor.SpanCorefModel.from_encoder(tiny_encoder(), **methods | {"head_size": 32})
    batch = featurize(span.TEXT)
    train_and_predict(model, {"batch": batch}, {"labels": {"ontonotes": span.GOLD}})
    with Watch():
        span_clusters(model, batch)
        span_clusters(model, batch, span.GOLD.spans)


@pytest.mark.parametrize("methods", [{}, corefqa.PAPER, {"answer_scorer": "span"}])
def test_corefqa(methods, tiny_encoder):
    sizes = {"head_size": 32, "window_size": 40, "max_query_tokens": 12, "max_mention_width": 4}
    model = anaphor.CorefQAModel.from_encoder(tiny_encoder(), **sizes | methods)
    featurizer = QueryFeaturizer(AutoTokenizer.from_pretrained(tiny_encoder()), 40)
    batch = as_tensors(featurizer.collate([featurizer.encode(anaphor.Document.from_text(corefqa.TEXT))]))
    train_and_predict(model, {"batch": batch}, {"labels": {"ontonotes": corefqa.GOLD}, "sampled_queries": 2})
    with Watch():
        corefqa_clusters(model, batch)
        corefqa_clusters(model, batch, queries=torch.tensor([[2, 2]]))


def test_corefqa_with_a_first_pass(tiny_encoder):
    model = anaphor.CorefQAModel.from_encoder(tiny_encoder(), head_size=32, first_pass=True, least_doubt=0.0)
    featurizer = QueryFeaturizer.of_model(AutoTokenizer.from_pretrained(tiny_encoder()), model.config)
    batch = as_tensors(featurizer.collate([featurizer.encode(anaphor.Document.from_text(corefqa.TEXT))]))
    train_and_predict(model, {"batch": batch}, {"labels": {"ontonotes": corefqa.GOLD}, "sampled_queries": 2})


EVENTS = events.PAPERS | {"dense_graph": {"event_encoder": "dense_graph"}, "distance": {"pair_scorer": "distance"}}


@pytest.mark.parametrize("name", EVENTS)
def test_event_models(name, start):
    model, batch, labels, _ = start(**EVENTS[name] | {"trigger_threshold": 0.001})
    train_and_predict(model, {"batch": batch}, {"labels": labels})


IDS = torch.arange(5, 13)[None]
MENTIONS = {"mentions": torch.tensor([[0, 1, 1, 0], [0, 2, 3, 1], [0, 5, 5, 2], [0, 6, 6, 3]])}
PAIRS = torch.tensor([[0, 1], [2, 3], [1, 2]])
RELATIONS = torch.tensor([[True, False], [True, False], [False, False]])
FIRST = torch.tensor([0])
ERICA = {
    "EricaForPreTraining": (
        MENTIONS | {"heads": FIRST + 1, "candidates": torch.tensor([[True, False, True, True]])},
        {"tails": FIRST, "pairs": PAIRS, "relations": RELATIONS, "labels": IDS},
    ),
    "EricaForDocumentRelationExtraction": (
        MENTIONS | {"pairs": PAIRS, "distances": torch.tensor([1, 1, -3])},
        {"labels": RELATIONS},
    ),
    "EricaForRelationClassification": (MENTIONS, {"labels": torch.tensor([0, 1])}),
    "EricaForEntityTyping": (MENTIONS, {"labels": torch.ones(4, 2)}),
    "EricaForMultipleChoice": (MENTIONS, {"labels": FIRST}),
    "EricaForQuestionAnswering": (
        {"token_type_ids": (IDS > 7).long(), "attention_mask": torch.ones_like(IDS)},
        {"start_positions": FIRST, "end_positions": FIRST},
    ),
}


@pytest.mark.filterwarnings("ignore:.*no usable head for masked words")
@pytest.mark.parametrize("name", ERICA)
def test_erica(name, tiny_encoder):
    model = getattr(anaphor, name).from_encoder(tiny_encoder(), head_size=8, mark_shared_tokens=True)
    inputs, labels = ERICA[name]
    train_and_predict(model, {"input_ids": IDS, **inputs}, labels)


def test_the_default_pipeline():
    coref = pipeline("coreference", device="cpu", runtime="torch")
    text = "Marta lost her key. Ravi gave her his, and she thanked him."
    coref.model.config.words_per_part = 512
    book = " ".join(toy.story(seed)["text"] for seed in range(40))
    with Watch():
        coref([text, book], resolve=True)
        coref([text, text], cross_document=True)
        coref({"text": text, "query": [0, 5]})

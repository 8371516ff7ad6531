import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from anaphor.configuration.errors import AnaphorError
from anaphor.pipelines.formats.documents import read_documents, read_located, write_documents
from anaphor.pipelines.text.document import Document

pytestmark = pytest.mark.filterwarnings("error")

TEXT = "Marta lost her key. She found it."
SPANS = [(0, 5), (11, 14), (20, 23), (11, 18), (30, 32)]
CLUSTERS = [SPANS[:3], SPANS[3:]]


def values(labels, shift=0):
    return [
        {"start": start + shift, "end": end + shift, "text": TEXT[start:end], "labels": label.split("+")}
        for (start, end), label in zip(SPANS, labels.split(), strict=True)
    ]


def regions(labels="PER PER PER Thing Thing", shift=0):
    return [{"id": f"r{n}", "type": "labels", "value": value} for n, value in enumerate(values(labels, shift))]


def link(one, other, *labels):
    return {"type": "relation", "from_id": f"r{one}", "to_id": f"r{other}", "labels": labels}


def task(*annotations, **fields):
    annotations = [{"result": each} if isinstance(each, list) else each for each in annotations]
    return {"id": 7, "data": {"text": TEXT}, "annotations": annotations} | fields


def minimal(labels, **fields):
    return {"text": TEXT, "id": 7, "label": values(labels), "annotator": 1, "annotation_id": 1, "lead_time": 2} | fields


LINKS = [link(1, 0), link(1, 2, "Coreference"), link(3, 4)]
LINKED = regions() + LINKS


@pytest.fixture
def save(tmp_path):
    def write(*tasks):
        (tmp_path / "export.json").write_text(json.dumps(tasks), encoding="utf-8")
        return tmp_path / "export.json"

    return write


@pytest.mark.parametrize(
    "record",
    [
        task(LINKED),
        task(regions("1 1 1 2 2")),
        task(regions() + regions("C1 C1 C1 C2 C2")),
        task([*LINKED, {"type": "choices", "value": {"choices": ["hard"]}}]),
        task(LINKED, {"result": [], "was_cancelled": True}, predictions=[{"result": []}]),
        task(LINKED, data={"text": "A title", "source": "x" * 99, "body": TEXT}, predictions=[3]),
        {"id": 7, "data": {"text": TEXT}, "completions": [{"result": LINKED}]},
        minimal("Entity_1 Entity_1 Entity_1 Entity_2 Entity_2"),
        {"id": 7, "text": TEXT, "label": values("1 1 1 2 2")},
    ],
)
def test_relations_or_labels_make_clusters(save, record):
    [document] = read_documents(save(record))
    assert (document.id, document.text, document.clusters) == ("7", TEXT, CLUSTERS)


@pytest.mark.parametrize(
    ("records", "warning"),
    [
        ([task(regions("Marta Marta Marta key key"))], "each label is a cluster: 'Marta', 'key'"),
        ([task([*LINKED, link(0, 3, "owns")])], "not coreference: 1 'owns'"),
        ([task(LINKED), task(id=8), task({"was_cancelled": True}, id=9)], "left out 2 of 3 tasks.*'8', '9'"),
        ([task({"result": LINKED, "updated_at": "2024-02"}, {"updated_at": "2024-01"})], "several annotations"),
        ([task({"result": LINKED, "ground_truth": True}, {"updated_at": "2024-01"})], "several annotations"),
        ([minimal("1 1 1 2 2", updated_at="2024"), minimal("1 2 3 4 5", updated_at="2023")], "several annotations"),
        ([task(predictions=[{"result": LINKED}])], "predictions are read as labels"),
    ],
)
def test_a_choice_is_reported(save, records, warning):
    with pytest.warns(UserWarning, match=warning):
        assert [document.clusters for document in read_documents(save(*records))] == [CLUSTERS]


def test_types_are_never_taken_for_clusters(save):
    unlinked = task(regions("Buyer Buyer Buyer Good Good"), id=8)
    assert [len(document.clusters) for document in read_documents(save(task(LINKED), unlinked))] == [2, 5]
    with pytest.warns(UserWarning, match="each is a singleton"):
        assert len(read_documents(save(task(regions())))[0].clusters) == 5


def test_a_region_with_two_labels_does_not_merge_their_clusters(save):
    [document] = read_documents(save(task(regions("1 1 1+2 2 2"))))
    assert document.clusters == [SPANS[:3], [(11, 18), (20, 23), (30, 32)]]


@pytest.mark.parametrize(("top", "shift"), [("🙂🙂\r\n", 4), ("🙂🙂\r\n", 6), ("\r\n\r\n", 2)])
def test_quotes_tell_how_offsets_count(save, top, shift):
    text = top + TEXT.replace("her key", "her\nkey")
    result = regions(shift=shift) + LINKS
    result[3]["value"]["text"] = r"her\nkey"  # as the editor stores a line break
    [document] = read_documents(save(task(result, data={"text": text})))
    assert document.clusters == [[(start + 4, end + 4) for start, end in spans] for spans in CLUSTERS]


def test_a_response_gives_its_predictions(save):
    path = save(task(regions("1 2 3 4 5"), predictions=[{"result": LINKED}]))
    with pytest.warns(UserWarning, match="its predictions are scored"):
        assert read_located(path, predicted=True)[0].document.clusters == CLUSTERS


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (task(), "no task has a submitted annotation"),
        (minimal("PER PER PER Thing Thing"), "JSON-MIN leaves out relations"),
        (task([*regions(), link(0, 1, "owns")]), "task 7: no relation has a name that means coreference"),
        (task([*LINKED, link(0, 9)]), "task 7: a relation names 'r9'"),
        (task(LINKED, data={"text": "Anita" + TEXT[5:]}), "task 7: region 'r0': it says 'Marta'"),
        (task(LINKED, data={"text": "s3://texts/1.txt"}), "task 7: its data has only the address"),
        (task([{"type": "hypertextlabels"}]), "task 7: 'hypertextlabels' do not count characters"),
        (task([{"type": "labels", "value": {"start": 0.5}}]), "task 7: region '#1': start: "),
        (task(annotations="none"), "record 1: annotations: "),
    ],
)
def test_errors_name_the_task(save, record, message):
    with pytest.raises(AnaphorError, match=r"export\.json:1: " + message):
        read_documents(save(record))


def test_a_round_trip_keeps_ids_texts_and_clusters(tmp_path):
    story = replace(Document.from_text(TEXT + "\r\n🙂"), clusters=CLUSTERS, id="texts/a.txt")
    documents = [story, replace(story, id="b", clusters=[]), replace(story, id="c", clusters=[[(0, 5)], [(11, 14)]])]
    path = tmp_path / "tasks.json"
    write_documents(documents, path, "label-studio")
    assert [found.document for found in read_located(path, predicted=True)] == documents

    config = ElementTree.parse(tmp_path / "tasks.config.xml")
    region, *_, relation = json.loads(path.read_text(encoding="utf-8"))[0]["predictions"][0]["result"]
    assert config.find("Labels").attrib == {"name": region["from_name"], "toName": region["to_name"]}
    assert [label.get("value") for label in config.iter("Label")] == region["value"]["labels"]
    assert [label.get("value") for label in config.iter("Relation")] == relation["labels"]

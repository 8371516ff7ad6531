"""Chinese, with links or clusters that are given, so that no model counts."""

import pytest

import anaphor
from anaphor import Document
from anaphor.pipelines.entities.known_names import KnownNames
from anaphor.pipelines.entities.rewriting.replacements import ReplacementFinder
from anaphor.pipelines.entities.rewriting.rewrite import rewrite
from anaphor.pipelines.formats.conllu_writer import format_conllu
from anaphor.pipelines.languages.table import LANGUAGES
from anaphor.pipelines.text.requests import parse_request
from anaphor.pipelines.text.turns import turns_of
from anaphor.training.metrics.plain_cases import span_of
from anaphor.training.metrics.table import format_rows
from anaphor.training.tasks.transcripts import as_transcript
from tests.pipelines.entities.memory.test_memory import clusters
from tests.pipelines.entities.test_chunks import last_chunk, result_for


def sentences(text):
    document = Document.from_text(text)
    return [document.wording.phrase(*words) for words in document.sentence_ranges]


def resolved(marked):
    result = result_for(marked)
    return rewrite(result, ReplacementFinder(parse_request(result["text"], 0).prose))["resolved_text"]


def test_a_word_is_a_character_a_pronoun_or_a_latin_run():
    forms = Document.from_text("他們在3.5年前用iPhone看了自己……").forms
    assert forms == ["他們", "在", "3.5", "年", "前", "用", "iPhone", "看", "了", "自己", "……"]


@pytest.mark.parametrize(
    "parted",
    [
        "下雨了。|他说：“真的吗？！”|iPhone坏了!|「好。」|她走了",
        '他说："好。"|她走了。|"再见。"',
        "今日新闻\n|王芳来了，\n带着书。",
        "天" * 30 + "\n气很好。",
    ],
)
def test_sentences(parted):
    assert sentences(parted.replace("|", "")) == [each.strip() for each in parted.split("|")]


def test_no_space_is_inserted(read):
    assert Document.from_sentences([list("王芳来了。"), list("她笑了。")]).text == "王芳来了。她笑了。"
    rows = "".join(f"{number}\t{form}" + "\t_" * 8 + "\n" for number, form in enumerate(["王芳", "来", "了"], 1))
    assert read("a.conllu", f"{rows}\n{rows}")[0].text == "王芳来了王芳来了"
    assert (
        read("a.conll", "#begin document (a); part 000\na 0 0 王芳 -\na 0 1 来 -\n#end document\n")[0].text == "王芳来"
    )
    for text in "王芳 来了。 她用New York的书。", "你好 再见":
        assert read("b.conllu", format_conllu(Document.from_text(text)))[0].text == text
    chat = parse_request({"messages": [{"role": "user", "name": "王芳", "content": "我来了。"}]}, 0).document
    assert (chat.text, chat.turns[0].content) == ("王芳：我来了。", (3, 7))
    spoken = Document.from_sentences([["我", "来"], ["好"]], ["王芳", "李明"])
    transcript, labels = as_transcript(spoken, {"own": [[(0, 1)]]})
    assert (transcript.text, labels["own"][0]) == ("王芳：我来\n李明：好\n", [(0, 2), (3, 4)])


def test_markup_may_touch_characters():
    prose = parse_request("这是**王芳**(30岁)的`x`，见https://example.org/a她说好。", 0).prose
    assert prose.clean.text.startswith("这是王芳(30岁)的X，见X") and prose.clean.text.endswith("X她说好。")
    assert not prose.locked


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("张三：你来了。\n李四（笑）：来了。\n约翰·林德: 好。", ["张三", "李四", "约翰·林德"]),
        ("张三说：“你来了。”\n李四点点头：“来了。”\n張三問：「好嗎？」", []),
        ("时间：周一\n地点：北京", []),
    ],
)
def test_turns(text, speakers):
    assert [turn.speaker for turn in turns_of(Document.from_text(text))] == speakers


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[张三]：[我]来了。\n[李四]：[我|1]看见[您|3]了。", [[0, 1, 4], [2, 3]]),
        ("[王芳]：好。\n[李明]：好。\n[赵刚]：[小王]，[你|1]说呢？", [[0, 3, 4]]),
        ("[老王]：[我]来。\n[小王]：[我|1]去。\n[王老师]：[我|1]等。", [[0, 1], [2, 3], [4, 5]]),
        ("[张三]笑着对[李四]说：“[我|1]等[你|0]。”", [[0, 2], [1, 3]]),
        ("[张三]走过来，拉着[李四]说：“[我|1]信[自己|2]。”", [[0, 2, 3]]),
        ("[李四]到了。“[我|0]等[你]很久了。”[张三]告诉[李四|0]。", [[0, 2, 4], [1, 3]]),
        ("這時[張三]說：「[我]來了。」[李四]答道：『[我|1]走了。』", [[0, 1], [2, 3]]),
        ("[张三]看着[李四]：\n“[我|1]来了。”", [[0, 2]]),
        ("[王芳]见到[李明]。[她|0]说“[我|1]来了。”", [[0, 2, 3]]),
    ],
)
def test_who_speaks(marked, expected):
    assert clusters(marked) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[王先生]和[王女士|0]来了。[她|0 1]坐下，[他|1 0]站着。", [[0, 3], [1, 2]]),
        ("[王芳]来了，[她|0]带着一本很厚的书。[小王]很高兴。", [[0, 1, 2]]),
        ("[老王]来了，[他|0]带着一本很厚的书。[小王|0]很高兴。", [[0, 1]]),
        ("[老王]来了。[王先生|0]很高兴。", [[0, 1]]),
        ("[王芳]说[她|0]认识[王老师]。", [[0, 1]]),
        ("[王芳]带着一本很厚的书来了。[王先生]很高兴。", []),
        ("[王芳]来了，[她|0]笑了。[王丽|0]也来了。", [[0, 1]]),
        ("[王芳]见到[李強]。[他|0 1]笑了。", [[1, 2]]),
        ("[校长陈建国]来了，[他|0]带着一本很厚的书。[建国]很高兴。", [[0, 1, 2]]),
        ("[北京大学]和[浙江大学]都在招生。[北大]人多。", [[0, 2]]),
        ("[約翰·林德]來了，[他|0]帶著一本很厚的書。[林德先生]很高興。", [[0, 1, 2]]),
        ("[李明]来了，[他|0]笑了。[高手|0]就是[王子|0]。", [[0, 1, 2, 3]]),
    ],
)
def test_names(marked, expected):
    assert clusters(marked) == expected


@pytest.mark.parametrize(
    ("marked", "representative"),
    [
        ("⟨他⟩来了。⟨他⟩叫⟨李明⟩。", "李明"),
        ("⟨小王⟩来了。⟨我们的校长王芳⟩笑了。", "王芳"),
        ("⟨北大⟩就是⟨北京大学⟩。", "北京大学"),
        ("⟨诺维⟩很大。" + "⟨该公司⟩很好。" * 4, "诺维"),
        ("⟨他们⟩和⟨他们自己⟩都是⟨学生⟩。", "学生"),
    ],
)
def test_representatives(marked, representative):
    assert result_for(marked)["clusters"][0]["representative"] == representative


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("⟨王芳⟩来了，⟨她⟩的书丢了，⟨她的⟩笔还在。", "王芳来了，王芳的书丢了，王芳的笔还在。"),
        ("⟨王芳的⟩书丢了。⟨她⟩怪⟨自己⟩。", "王芳的书丢了。王芳怪自己。"),
        ("⟨王芳⟩来了。⟨她⟩妈妈没来。我告诉⟨她⟩妈妈走了。", "王芳来了。王芳的妈妈没来。我告诉她妈妈走了。"),
        ("⟨諾維⟩很大，⟨其⟩產品很好，政府對⟨其⟩進行了調查。", "諾維很大，諾維的產品很好，政府對諾維進行了調查。"),
        ("⟨李明⟩来了。⟨其⟩父在北京，⟨其⟩在上海的家很大。", "李明来了。其父在北京，其在上海的家很大。"),
        ("⟨一个女孩⟩来了。⟨她⟩笑了。", "一个女孩来了。那个女孩笑了。"),
        ("⟨每个学生⟩都有⟨他⟩的书。", "每个学生都有他的书。"),
        ("⟨张三和李四⟩来了。⟨他们⟩笑了，⟨他们⟩俩走了。", "张三和李四来了。张三和李四笑了，他们俩走了。"),
        ("⟨张三⟩来了。⟨他们⟩笑了。", "张三来了。他们笑了。"),
        ("我读了⟨《远山》⟩。⟨它⟩很好。", "我读了《远山》。《远山》很好。"),
        ("**⟨Ana Lind⟩**来了。我很喜欢⟨她⟩的书。", "**Ana Lind**来了。我很喜欢Ana Lind的书。"),
        ("⟨王芳⟩来了。⟨⟨她⟩的猫⟩1叫了。⟨它⟩1饿了。", "王芳来了。王芳的猫叫了。王芳的猫饿了。"),
    ],
)
def test_resolving(marked, expected):
    assert resolved(marked) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("⟨诺维⟩很大。¦⟨该公司⟩的船很多，⟨它⟩还在买。", "诺维的船很多，它还在买。"),
        ("⟨北京大学⟩很大。¦⟨該校的⟩學生很多。", "北京大学的學生很多。"),
        ("⟨诺维⟩很大。¦⟨这家挪威航运公司⟩很好。", "这家挪威航运公司（诺维）很好。"),
        ("⟨王芳⟩来了。¦王芳说⟨她⟩很好。", "王芳说她很好。"),
        ("⟨王芳⟩：你好。\n⟨李明⟩1：你好。\n⟨王芳⟩：¦⟨我⟩走了。", "王芳：我走了。"),
    ],
)
def test_chunks(marked, expected):
    assert last_chunk(marked) == expected


def test_a_known_name_is_not_found_within_another():
    wording = Document.from_text("东北大学和北大").wording
    known = KnownNames({"北京大学": ["北大"]})
    assert list(known.found_in(wording, LANGUAGES["zh"])) == [(5, 7)]


@pytest.mark.parametrize(("text", "tag"), [("他们来了。", "zh-Hans"), ("他們來了。", "zh-Hant")])
def test_a_page_names_the_script(text, tag):
    assert f'dir="auto" lang="{tag}"' in anaphor.show({"text": text, "language": "zh", "clusters": []}).html


def test_a_table_gives_a_character_two_columns():
    assert format_rows([["代词", "1"], ["abcde", "2"]]) == "代词   1\nabcde  2"


def test_a_plain_case_counts_substrings():
    text = "他们说他用Ann和Anna"
    assert [span_of(each, text) for each in ("他@2", "Ann@1", "Anna@1")] == [(3, 4), (5, 8), (9, 13)]

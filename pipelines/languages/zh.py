"""Chinese, simplified and traditional: its words, which are characters, its sentences and its pronouns."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import ClassVar

import regex

from .base import Description, Language, Name, Pronoun, SentenceMarks, Slot, Traits
from .en import English
from .wording import Wording
from .zh_names import ORGANISATION_KINDS, is_a_name, traits_of_noun_phrase
from .zh_rewriting import description_in, is_a_description, name_to_repeat, pronoun_slot
from .zh_scripts import any_of, in_both_scripts, is_traditional, simplified, text_after, text_before

# Words. A mention may start at any character, but none starts within a pronoun.

_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_WORD_SHAPES = [
    r"[我你妳您咱俺他她它牠祂][们們]|自己",
    r"(?a:(?:https?://|www\.)[\w/.~%?=&#+:-]*[\w/])",
    r"(?a:[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+)",
    rf"\d+(?:[.,:]\d+)+{_LETTER}*",
    rf"{_LETTER}+(?:['’&]{_LETTER}+)*",
    r"…+|—+|\.{2,}|-{2,}",
    r"(?![\s\u200b\ufeff\p{Cc}])\X",
]

# Pronouns. Each has the word class of its English counterpart, if it has one, so that what is learned carries over.

_PRONOUN_CLASSES: dict[int, tuple[str, Pronoun | None]] = {
    1: ("我 俺", Pronoun(1)),
    2: ("我们 咱们 咱 俺们", Pronoun(1, is_plural=True)),
    3: ("你 妳 您", Pronoun(2)),
    4: ("你们 妳们 您们", Pronoun(2, is_plural=True)),
    5: ("他", Pronoun(3, gender="masculine")),  # also for anyone whose gender is not known, which rules out no link
    6: ("她", Pronoun(3, gender="feminine")),
    7: ("它 牠", Pronoun(3, gender="neuter")),
    8: ("他们 她们 它们 牠们 祂们", Pronoun(3, is_plural=True)),
    9: ("这 此", None),
    10: ("那", None),
    13: ("自己", None),  # of any person
    23: ("其 祂", Pronoun(3)),
}
_PERSONAL = {
    form: pronoun for forms, pronoun in _PRONOUN_CLASSES.values() for form in in_both_scripts(forms) if pronoun
}
_PRONOUN_PHRASE = regex.compile(
    rf"(?P<pronoun>{any_of(' '.join(_PERSONAL)).pattern})(?:自己|本人|本身|俩|[两二三几][个人位]人?)?的?"
)
_OTHER_PRONOUN = regex.compile(r"(?:自己|自身|本人|对方|彼此|大家|[这那][个些里儿边]?|此)的?")
_SUBJECT_BEFORE = regex.compile(r"(?P<pronoun>[我你您咱]们?)(?:(?![他她它让叫请])\p{Han}){0,5}$")
# Tokens break around a pronoun and 的, but not within these words, whose own tokens say more.
_OWN_TOKEN = regex.compile(
    any_of("其他 其它 其中 其实 其次 其余 尤其 极其 土耳其 吉他 自我 迷你 目的 的确 的士").pattern
    + r"(*SKIP)(*FAIL)|[我你妳您咱俺他她它牠祂]们?|自己|[其的]"
)

# Speech.

_SPEECH_VERBS = """说 道 问 答 喊 叫 嚷 骂 吼 想 讲 称 笑 叹 回答 表示 指出 认为 强调 回应 补充 介绍 解释 透露 告诉 感叹
    提醒 嘀咕 嘟囔 低语 坦言 承认 抱怨 安慰 催促 叮嘱 嘱咐 吩咐 建议 反驳 宣布 回忆 自言自语"""
_LINKING_WORDS = """这时 这时候 此时 那时 当时 于是 然后 接着 随后 后来 最后 终于 突然 忽然 但是 但 可是 可 不过 而 所以
    因此 只见 只听 对此 此外 同时 今天 昨天 那天 一天 有一天 第二天 早上 晚上 过了一会儿"""
_TIME = r"[\[(（]?\d{1,2}:\d\d(?::\d\d)?[\])）]?"
_NO_SPEAKER = "|".join(sorted(in_both_scripts(f"{_SPEECH_VERBS} 的 了 是 有 着 如下 包括")))
_LATIN_SPEAKER = r"[A-Za-z][A-Za-z\d_.-]{0,20}(?: [A-Z\d][a-z\d]{0,20}){0,2}"
_SPEAKER = r"\p{Han}{1,5}[A-Z\d]?|\p{Han}{1,8}(?:[·•‧・]\p{Han}{1,8}){1,2}|" + _LATIN_SPEAKER
# 张三说：“ and 张三点点头：“ are a story's.
_TURN = (
    rf"(?<![^\r\n\ufeff])[ \t\u3000]{{0,8}}(?:{_TIME} ?)?(?![我你他她它这這那]\p{{Han}})"
    rf"(?P<name>{_SPEAKER})(?<!{_NO_SPEAKER})"
    rf"(?: ?{_TIME}| ?[（(][^()（）\r\n]{{1,40}}[)）])?(?:：|:(?![/\d]))(?!(?<=\p{{Han}}{{4}}.)[“「『])[ \t]?"
)
_SPEAKER_ROLES = (
    "用户 助手 系统 客服 客户 顾客 记者 主持人 嘉宾 旁白 众人 大家 观众 医生 病人 患者 老师 学生 问 答 男 女 甲 乙"
)
_FIELD_LABELS = """时间 日期 地点 地址 电话 邮箱 网址 姓名 名称 标题 主题 作者 来源 编辑 摘要 关键词 简介 内容 正文 附件
    发件人 收件人 抄送 注 注意 备注 说明 提示 警告 例 例如 示例 比如 步骤 方法 材料 原料 做法 结果 结论 原因 目的 问题
    答案 优点 缺点 价格 状态 版本 输入 输出 用法 参数 图 表 第一 第二 第三 首先 其次 最后"""


class Chinese(Language):
    code = "zh"

    word_pattern = regex.compile("|".join(_WORD_SHAPES), regex.VERSION1)
    word_separator = ""
    words_per_english_word = 2
    sentence_marks = SentenceMarks(
        full_stops=frozenset(".!?。！？"),
        unspaced_full_stops=frozenset("。！？!?｡"),
        closers=frozenset('"”’」』）)]】》'),
        continuers=frozenset([*"。！？，、；：.!?,;:”’」』）)]】》", "…", "……"]),
    )
    quotation_marks: ClassVar[Mapping[str, str]] = {"“": "”", "「": "」", "『": "』", "‘": "’", '"': '"'}
    turn_pattern = regex.compile(_TURN)
    turn_form = "{}："

    pronouns: ClassVar[Mapping[str, Pronoun]] = _PERSONAL | {
        f"{form}{ending}": pronoun._replace(is_reflexive=ending == "自己")
        for form, pronoun in _PERSONAL.items()
        for ending in ("的", "自己")
    }
    word_classes: ClassVar[Mapping[str, int]] = {
        form: number for number, (forms, _) in _PRONOUN_CLASSES.items() for form in in_both_scripts(forms)
    }
    phrase_breaks = frozenset("（(，,；：")  # a noun comes after all that describes it
    function_words = phrase_breaks | set(word_classes) | in_both_scripts("的 了 们 该 一 个 位 些 和 与 或")
    possessive_particle = "的"
    indefinite_words = in_both_scripts("一 某 每")
    definite_words = in_both_scripts("这 那 该 此")
    speech_verbs = in_both_scripts(_SPEECH_VERBS)
    listener_marks = in_both_scripts("对 跟 向 朝 冲 和 同 给 问 告诉 对着 朝着 冲着")
    linking_words = in_both_scripts(_LINKING_WORDS)
    tags_are_clauses = True
    # No mark need come between 说 and what is said.
    speaker_weights: ClassVar[Mapping[str, float]] = {
        **English.speaker_weights,
        "no one, and it stands within a clause": 4.0,
    }
    greetings = in_both_scripts("喂 嗨 嘿 哎")
    conjunctions = in_both_scripts("和 与 及 或")
    list_word = "和"
    floating_words = in_both_scripts("俩 两")
    introductions = (" 我 叫", " 我 是", " 我叫", " 我是")
    speaker_roles = English.speaker_roles | in_both_scripts(_SPEAKER_ROLES)
    field_labels = English.field_labels | in_both_scripts(_FIELD_LABELS)
    aside_form = "（{}）"
    spacy_model = "zh_core_web_sm"

    def tag_for(self, text: str) -> str:
        return "zh-Hant" if is_traditional(text) else "zh-Hans"

    def stand_apart(self, words: Sequence[str]) -> list[bool]:
        own = {found.span() for found in _OWN_TOKEN.finditer(simplified("".join(words)))}
        return [span in own for span in pairwise(accumulate(map(len, words), initial=0))]

    def is_pronoun(self, phrase: str) -> bool:
        phrase = simplified(phrase)
        return bool(_PRONOUN_PHRASE.fullmatch(phrase) or _OTHER_PRONOUN.fullmatch(phrase))

    def looks_like_name(self, phrase: str) -> bool:
        return is_a_name(phrase)

    def is_description(self, phrase: str) -> bool:
        return is_a_description(phrase)

    def without_possessive(self, phrase: str) -> str:
        return phrase if phrase.endswith("目的") else phrase.removesuffix("的").rstrip()

    def traits_of(self, wording: Wording, first: int, end: int) -> Traits:
        phrase = simplified("".join(wording.forms[first:end]))
        found = _PRONOUN_PHRASE.fullmatch(phrase)
        if phrase == "自己":  # it is the speaker's after 我, and then waits with that for its quotation's speaker
            found = _SUBJECT_BEFORE.search(text_before(wording, first))
        if found:
            pronoun = _PERSONAL[found["pronoun"]]
            if not phrase.endswith(("自己", "本人", "本身", "的")) and phrase != found["pronoun"]:
                pronoun = Pronoun(pronoun.person, is_plural=True)  # 他俩
            return Traits(pronoun, pronoun.gender)
        if self.is_pronoun(phrase) or (wording.is_lone_name and phrase in self.speaker_roles):
            return Traits()
        return traits_of_noun_phrase(wording, first, end)

    def name_goes_on(self, wording: Wording, first: int, end: int) -> bool:
        """As 北大 does in 东北大学, and 北京 in 北京大学."""
        following = text_after(wording, end)
        overlapping = simplified(wording.form(end - 1))[-1] + following
        return bool(ORGANISATION_KINDS.match(following) or ORGANISATION_KINDS.match(overlapping))

    def slot_at(self, wording: Wording, word: int) -> Slot | None:
        pronoun = _PERSONAL.get(wording.form(word))
        return pronoun_slot(wording, word, pronoun) if pronoun and pronoun.is_replaceable else None

    def description_at(self, wording: Wording, first: int, end: int) -> Description | None:
        return description_in(wording, first, end)

    def name_in(self, wording: Wording, first: int, end: int) -> Name | None:
        return name_to_repeat(wording, first, end)

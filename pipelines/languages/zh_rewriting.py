"""Where a Chinese name can take the place of a pronoun or a description, and how it is said there."""

from collections.abc import Mapping
from dataclasses import dataclass

import regex

from .base import Description, Name, Pronoun, Slot
from .wording import Wording
from .zh_names import is_several, traits_of_noun_phrase
from .zh_scripts import any_of, simplified, text_after, text_before

# Pronouns.

_WORD_BEFORE = regex.compile(r"[其吉利维排]$")  # 其他, 吉他
_WORD_AFTER = regex.compile(r"妈的|娘的|[乡日]|人(?![很真还也不挺缘品])|[/／]|[（(]?[或她][他她）)]")
_AFTER_A_PLURAL = regex.compile(r"[俩仨]|[两二三四五几][个人位]|这[些群帮]|那[些群帮]|之?[中间]|公司|学校|[家班]")
# A pronoun owns these with no 的, and a name does not.
_RELATIVES = any_of(
    """爸爸 妈妈 父亲 母亲 父母 哥哥 姐姐 弟弟 妹妹 爷爷 奶奶 外公 外婆 儿子 女儿 丈夫 妻子 老公 老婆 太太 叔叔 阿姨
    舅舅 朋友 男朋友 女朋友 同事 同学 老板 家人"""
)
_TAKES_TWO_OBJECTS = regex.compile(r"(?:告诉|问|叫|喊|给|送|称|当|做)了?$")

# 其 is 他的 before a noun and 他 before a verb. No tagger tells those apart, so lists and its place must.
_BEFORE_QI = regex.compile(r"[尤极耳任听]$")
_WORDS_WITH_QI = regex.compile(r"[他它她中实次余间后一二三]")
_OWNED = regex.compile(
    _RELATIVES.pattern
    + "|"
    + any_of(
        """产品 总部 业务 员工 客户 用户 股价 股票 股份 市值 收入 利润 营收 销量 资产 子公司 母公司 创始人 董事长 总裁
        首席 官网 网站 品牌 技术 服务 作品 著作 小说 代表作 名字 名称 前身 历史 面积 人口 首都 特点 特征 功能 作用 目的
        目标 原因 价格 价值 地位 成员 学生 弟子 家属 家族 家庭 家乡 祖父 长子 次子 后代 一生 生平 思想 理论 观点 行为
        言论 身份 职务 律师 团队 内容 结构 规模 主要 最大 最新 旗下 全部 内部 表面 位置 范围 形象 能力 性能 质量 经济
        领土 军队 个人 手机 账户"""
    ).pattern
)
_BEFORE_AN_OWNER = regex.compile(r"(?:^|[\W在了是有及]|由于|因为|通过|根据)$")
_MAY_BE_A_NOUN = regex.compile(
    r"(?![父母妻夫子女兄弟姐妹孙祖家人名字号姓叶花果根茎皮肉身头尾背腹毛色味形状意义声音长高宽大小上下内外前左右东西南北]"
    r"|[在于为是与和对将把被从向以因由曾已正也还又并不未无没有所能会可要应需就才都便却仍亦则即或时]"
    r"|认为|表示|[说称指]|喜欢|希望|决定|拒绝|承认|拥有|具有|成为|担任|出生|毕业|位于|属于|使用|采用|开始|继续|作为|分别)"
    r"(?:(?![的了着过])\p{Han}){3}(?![的了着过])"
)
_BEFORE_AN_OBJECT = regex.compile(r"[对将把与为向给使让令称由被和替帮]$")
_AFTER_AN_OBJECT = any_of(
    "进行 予以 表示 作出 做出 提供 提出 成为 称为 视为 列为 改为 作为 送往 送到 带到 带回 交给 合作 签订 担任"
)
_IN_A_TITLE = regex.compile(r"《[^《》]*$")
_LONGEST_TITLE = 20  # words


def pronoun_slot(wording: Wording, word: int, pronoun: Pronoun) -> Slot | None:
    """A possessive one needs a 的 that the text does not have. Any that it has stays where it is."""
    before = text_before(wording, word)
    after = text_after(wording, word + 1)
    if _IN_A_TITLE.search(text_before(wording, word, _LONGEST_TITLE)):
        return None
    if wording.form(word) == "其":
        is_possessive = _is_qi_possessive(before, after)
    elif pronoun.is_plural:
        is_possessive = None if _AFTER_A_PLURAL.match(after) else bool(_RELATIVES.match(after))
    elif _WORD_BEFORE.search(before) or _WORD_AFTER.match(after) or before.endswith(("/", "／", "他或", "他（")):
        return None
    else:
        is_possessive = bool(_RELATIVES.match(after))
    if is_possessive and wording.form(word) != "其" and _TAKES_TWO_OBJECTS.search(before):
        return None  # 告诉他妈妈来了
    return None if is_possessive is None else Slot(word, pronoun, is_possessive, opens_sentence=False)


def _is_qi_possessive(before: str, after: str) -> bool | None:
    """None if that cannot be told, or if no name could stand there, as before the lone syllable of 其父."""
    if _BEFORE_QI.search(before):
        return None
    if _OWNED.match(after):
        return True
    if _WORDS_WITH_QI.match(after):
        return None
    if _BEFORE_AN_OWNER.search(before) and _MAY_BE_A_NOUN.match(after):
        return True
    is_object = _BEFORE_AN_OBJECT.search(before) and _AFTER_AN_OBJECT.match(after)
    return False if is_object or after.startswith("的") else None


# Descriptions.

_CLASSIFIERS = "个位名家所座本部款种只条件项台辆间支首篇张场份艘架颗棵头匹批群些"
_DESCRIPTION = regex.compile(
    rf"(?:[这那]一?[{_CLASSIFIERS}]|[该此这])(?P<noun>\p{{Han}}{{1,8}}?)(?P<particle>的)?|(?P<noun>公司|集团|学校|球队)"
)
_NO_STAND_INS = regex.compile(
    r"[时样么里儿边天年月日次回般些外后前事话点]|.*(?:时候|时间|时期|地方|事情|情况|问题|原因|名字|说法|晚上|东西)"
)
_BEFORE_A_PREDICATE = regex.compile(r"(?:[是叫]|成为|作为|称为|成了)$")
_LONGEST_NOUN = 3  # characters


def description_in(wording: Wording, first: int, end: int) -> Description | None:
    """该公司, 这位医生."""
    phrase = simplified("".join(wording.forms[first:end]))
    found = _DESCRIPTION.fullmatch(phrase)
    if found is None or _NO_STAND_INS.fullmatch(found["noun"]) or found["noun"] in _CLASSIFIERS:
        return None
    if _BEFORE_A_PREDICATE.search(text_before(wording, first)) or wording.form_after(end - 1) in ("（", "(", "《"):
        return None
    return Description(
        word=end - 1,
        pronoun=Pronoun(3, is_plural=phrase[1] in "些群批"),
        is_possessive=bool(found["particle"]),
        opens_sentence=False,
        length=end - first,
        noun=end - 1 - bool(found["particle"]),
        says_more=len(found["noun"]) > _LONGEST_NOUN,
    )


def is_a_description(phrase: str) -> bool:
    return bool(_DESCRIPTION.fullmatch(simplified(phrase)))


# Names.

# These name no one in particular, so saying them twice says something else.
_QUANTIFIED = regex.compile(
    r"每|各|某|任何|所有|有[人些的]|没有|谁|什么|哪|大家|别人|人家|其[他它]|[很许]多|不少|一切|另"
)
_COUNTED = regex.compile(rf"[一两三四五六七八九十几][{_CLASSIFIERS}]")
_SEVERAL_THINGS = regex.compile(r"[这那一]?(?:[些群批]|[两三四五六七八九十几][个位名家只本])")
_CLAUSE_MARK = regex.compile(r"[，。；：！？,;:!?]")


def name_to_repeat(wording: Wording, first: int, end: int) -> Name | None:
    traits = traits_of_noun_phrase(wording, first, end)
    if traits.name_words:
        return _Phrase(wording, *traits.name_words, is_proper=True)
    end -= end - first > 1 and wording.form(end - 1) == "的"
    phrase = simplified("".join(wording.forms[first:end]))
    if _QUANTIFIED.match(phrase) or _CLAUSE_MARK.search(phrase) or "或" in phrase or phrase.endswith("了"):
        return None
    return _Phrase(wording, first, end, is_proper=False)


@dataclass(frozen=True)
class _Phrase(Name):
    wording: Wording
    first: int
    end: int
    is_proper: bool

    @property
    def text(self) -> str:
        return simplified("".join(self.wording.forms[self.first : self.end]))

    @property
    def is_indefinite(self) -> bool:
        return not self.is_proper and bool(_COUNTED.match(self.text))

    def inflected(self, slot: Slot, inner: Mapping[int, str]) -> str | None:
        if not self._agrees_with(slot):
            return None
        pieces = []
        for word in range(self.first, self.end):
            # Only Latin words keep a space between them.
            is_latin = word > self.first and (self.wording.form(word - 1) + self.wording.form(word)).isascii()
            pieces.append(" " * bool(is_latin and self.wording.gap_before(word)))
            pieces.append(inner.get(word) or self.wording.form(word))
        phrase = "".join(pieces)
        if self.is_indefinite:  # 一个女孩 is 那个女孩 from then on
            phrase = "那" + phrase.removeprefix("一")
        return f"{phrase}的" if slot.is_possessive else phrase

    def spells_out(self, description: Description) -> bool:
        said = simplified("".join(self.wording.forms[slice(*description.words)]))
        return self.is_proper or not (self.is_indefinite or is_a_description(self.text) or self.text in said)

    def _agrees_with(self, slot: Slot) -> bool:
        """A bare noun has no number, and 其 has none either."""
        if self.wording.form(slot.word) == "其":
            return True
        if slot.pronoun.is_plural:
            is_one = self.is_proper or (self.text[0] in "一这那" and not _SEVERAL_THINGS.match(self.text))
            return not is_one or is_several(self.text)
        return self.is_proper or not (is_several(self.text) or _SEVERAL_THINGS.match(self.text))

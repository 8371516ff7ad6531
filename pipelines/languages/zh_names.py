"""What a Chinese noun phrase says of its entity: a name, which has no capital to show it, and a gender.

A phrase that is wrongly taken for a name loses its links to other names, so in doubt it is none.
"""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

import regex

from .base import ELDER, YOUNGER, FamilyTitle, Gender, ProperName, Traits
from .wording import Wording
from .zh_scripts import any_of, simplified

# People.

# These open hardly any common noun.
_PLAIN_SURNAMES = (
    "李王张刘陈杨赵吴徐朱郭郑冯邓曹彭袁潘蒋蔡吕姚崔谭廖邹邱尹薛郝龚邵覃魏卢汪贾孟闫阎侯萧肖沈宋谢梁俞傅聂翟詹"
)
_OTHER_SURNAMES = (
    "黄周孙胡何罗唐韩曾董杜苏丁姜钟范韦秦贺戴莫孔马高林许田于余叶程任陆金石夏付方白熊江段雷龙史陶黎顾毛万钱严武向汤常"
    "温康施文牛乔安洪赖葛伍庞颜倪庄章鲁岳殷耿关兰焦左柳甘祝包宁尚舒阮柯纪梅童凌毕季裴霍苗盛冉骆蓝游辛靳柴鲍华喻祁蒲"
    "滕屈饶牟艾穆卓古吉缪简项连麦褚娄窦戚岑宫费卜席卫柏瞿桂苟楚闵臧甄郁虞胥裘巫邢樊易欧"
)
_SURNAMES = _PLAIN_SURNAMES + _OTHER_SURNAMES
_DOUBLE_SURNAMES = any_of("欧阳 司马 上官 诸葛 司徒 慕容 夏侯 皇甫 令狐 公孙 尉迟 宇文")
_FEMININE_CHARACTERS = (
    "芳娟婷娜丽莉玲燕霞梅秀兰英红艳凤琴莲萍芬倩颖雪珍淑婉妍媛琳薇蕾蓉菊翠娥妮莎娅茜姗婕娇瑶萱芸芝慧美"
)
_MASCULINE_CHARACTERS = "强刚伟军勇涛磊鹏峰斌彪雄龙虎浩凯毅坚锋钢栋柱豪威"
_GIVEN_CHARACTERS = frozenset(
    _FEMININE_CHARACTERS
    + _MASCULINE_CHARACTERS
    + "明华建国文平志海春玉小晓永德金林荣新忠杰俊辉庆福祥云东光宏洪民生成立家学振世天宇泽子思佳嘉欣怡雨静敏洁丹超波亮飞"
    "健兵宁阳洋鑫博昊轩涵梓晨睿瑞航翔达良义仁礼智信正元中大宝贵富康安清青松柏山江川南北兴昌盛胜利卫向爱惠桂月秋冬夏"
    "雅诗梦晶璐露琪琦瑜璇彤悦馨蓓菲雯岚虹珊珠贞素香花叶琼碧彩巧银玮炜晖旭曦耀辰铭锦鸿鹤麟骏驰远遥恒恩慈贤哲彦儒承继"
    "绍宗祖先启开克可少亚一之如若书景崇维培树森楠桐源润滨澜泉潮克力锐剑武雷震霖君卿朝友迅来周伦宪敬孝仲伯叔延长定"
)
_NUMERALS = "二三四五六七八九"
_NEVER_IN_A_NAME = regex.compile(
    r"[^\p{Han}]|[的了们这那该此哪谁我你您他她它其是在有被把和与或个些位名只每各所不没很都也就人员者省市县区镇村街路式氏]"
)
_ENDS_A_NOUN = "子国朝代州家族室宫府军队党派门号报诗词语文学树花叶山河江湖海岛桥寺庙楼馆院厂店城营记传"
_NO_NAMES = any_of(
    """王后 王位 王妃 王爷 王牌 王座 王冠 王权 王储 王法 张力 张嘴 杨柳 杨梅 陈述 陈设 陈列 朱砂 肖像 谢意 汪洋 梁柱
    黄金 黄花 黄山 高峰 高山 高明 高潮 高中 高德 高宗 文明 文学 文武 文书 方向 方正 江山 江南 江东 江北 金银 白云 白雪
    白天 白银 白宫 安静 安宁 安保 温泉 马力 武力 余光 许可 雷雨 陆军 华中 华南 华东 华北 华夏 华丽 宁波 宁夏 吉林 桂林
    关东 关中 唐诗 秦军 孙中 苏军 苏维 任何 常德 古文 古书 古琴 蓝天 章子 童心 梅花 梅雨 兰花 席卷 卫生 卫兵 欧美 欧亚
    连长 罗汉 何方 季军 包子 牛肉 石柱 石碑 毛利 田园 黎明 周长 周中 周天 夏天 夏日 胡琴 叶绿 伍长 高中生 高学历 文学家
    白雪公主"""
)
_PET_NAME = regex.compile(r"[小阿](?P<given>\w)|(?P<given>\w)(?P=given)")

# Foreign names are spelled by their sound, with characters of which some have hardly another use.
_FOREIGN_ONLY = "姆玛翰妮娜斯尔莉茜迪伊菲逊兹娅莎茨弗敦桑曼蒂琳黛芙柯耶莱凯艾埃穆努纽佐邦赫沃韦丝萨"
_FOREIGN_CHARACTERS = frozenset(
    _FOREIGN_ONLY
    + "阿爱安昂奥巴白柏拜班保鲍贝本比彼毕宾波伯博勃布查达大戴丹当道德登狄丁东杜顿多厄恩法凡范费芬佛夫福富盖甘冈戈格根古"
    "圭哈海汉豪亨胡华怀惠霍基吉加贾嘉杰捷金京喀卡坎康考科克肯库夸奎拉腊赖兰朗劳勒雷蕾黎里理丽利连廉列烈林隆卢鲁路露伦"
    "罗洛马迈麦梅门蒙孟米密敏明摩莫墨默姆纳乃奈南内尼涅宁诺欧帕派潘庞培佩彭皮珀普奇齐恰钱乔切琴琼丘瑞若撒塞赛瑟森沙珊"
    "舍什施史士舒司松苏索塔泰坦汤唐陶特提汀廷图托瓦万旺威维卫温文翁乌伍西希锡夏肖谢辛欣休雪雅亚扬叶因英尤约泽扎詹珍芝"
    "朱卓兹得易各治弥慕缇塔薇易丽"
)
_BORROWED_WORDS = any_of(
    """沙拉 巴士 马拉松 巴拉 芭蕾 尼古丁 威士忌 白兰地 迪斯科 瓦斯 高尔夫 奥斯卡 偶尔 丝路 蕾丝 丝瓜 大桑 艾滋 联邦 披萨
    比萨"""
)
_DOTS = "·•‧・．∙"
_DOTTED = regex.compile(rf"[\p{{L}}.-]{{1,9}}(?:[{_DOTS}][\p{{L}}.-]{{1,9}})+")

# What follows a name, with the gender that it states and the family title that it is.
_MASCULINE_TITLES = "先生 大爷 大哥 大叔 大伯 叔叔 伯伯 爷爷 爸爸 老爷 少爷 公子 老汉 老头 爵士 哥 叔 伯 爷 兄"
_FEMININE_TITLES = "女士 小姐 太太 夫人 大妈 大娘 大姐 大嫂 大婶 阿姨 奶奶 婆婆 妈妈 姑娘 老太太 老太 姐 嫂 婶 姨 妈"
_OFFICES = """老师 教授 博士 医生 大夫 护士 律师 法官 警官 师傅 同学 同志 老板 经理 总经理 总裁 董事长 总监 主任 主管
    主席 总统 总理 首相 书记 部长 省长 市长 县长 局长 处长 科长 校长 院长 所长 厂长 队长 班长 村长 会长 将军 教练 导演
    秘书 会计 工程师 记者 议员 委员 大使"""
_ANY_TITLE = any_of(f"{_MASCULINE_TITLES} {_FEMININE_TITLES} {_OFFICES} 总 老 某")
_TITLE = regex.compile(rf"(?P<stem>.+?)(?P<title>{_ANY_TITLE.pattern})")
_TITLES_OF_FULL_NAMES = any_of(f"先生 女士 小姐 太太 夫人 爵士 阿姨 叔叔 {_OFFICES}")  # 李明哥哥 may be his brother
_FAMILY_TITLES: dict[str, FamilyTitle] = {"先生": "mr", "小姐": "miss", "太太": "mrs", "夫人": "mrs"}
_MEN = """父亲 爸爸 老爸 儿子 丈夫 老公 哥哥 弟弟 表哥 表弟 爷爷 外公 姥爷 祖父 叔叔 伯伯 舅舅 孙子 侄子 男孩 男孩子
    男人 男子 男生 男士 男友 男朋友 小伙 小伙子 先生 大爷 大叔 老头 老汉 国王 王子 新郎 女婿 岳父 和尚"""
_WOMEN = """母亲 妈妈 老妈 女儿 妻子 老婆 姐姐 妹妹 表姐 表妹 奶奶 外婆 姥姥 祖母 阿姨 姑姑 姑妈 孙女 侄女 女孩 女孩子
    女人 女子 女生 女士 女友 女朋友 姑娘 少女 妇女 小姐 太太 夫人 大妈 大娘 婆婆 女王 王后 皇后 公主 新娘 媳妇 岳母
    老板娘 嫂子"""
_GENDERED: dict[Gender, regex.Pattern[str]] = {
    "masculine": regex.compile(rf"(?:{any_of(_MEN).pattern}|男{any_of(f'{_OFFICES} 演员 学生').pattern})$"),
    "feminine": regex.compile(rf"(?:{any_of(_WOMEN).pattern}|女{any_of(f'{_OFFICES} 演员 学生').pattern})$"),
}
_ROLES = (
    "朋友 好友 同事 邻居 学生 作家 诗人 画家 演员 歌手 球员 选手 学者 专家 创始人 发言人 负责人 执行官 员工 司机 学家"
)
_UP_TO_A_ROLE = regex.compile(rf".*{any_of(f'{_OFFICES} {_MEN} {_WOMEN} {_ROLES}').pattern}(?=..)")
_LEANING = 2.2  # log odds: enough to tell two people apart, and too little to draw a pronoun from another

# Organisations and places.

ORGANISATION_KINDS = any_of("大学 学院 中学 小学 公司 集团 银行 医院 研究所 研究院 出版社 博物馆 航空 日报 电视台")
_ORGANISATION = regex.compile(
    r"(?P<stem>\w{2,14}?)(?:股份)?(?:有限)?(?:责任)?"
    rf"(?P<kind>{ORGANISATION_KINDS.pattern})"
)
_OF_ANY_ORGANISATION = regex.compile(
    any_of(
        """工程 中央 联邦 保险 航空 科技 技术 电影 唱片 汽车 石油 铁路 电力 电信 网络 互联网 软件 游戏 广告 建筑 贸易
        投资 咨询 制药 物流 快递 制作 上市 跨国 初创 创业 私人 私营 私立 公立 国有 国立 民营 商业 有限 股份 控股 大型
        小型 著名 知名 重点 普通 综合 当地 本地 外国 国外 附近 儿童 犯罪 利益 军事 音乐 艺术 职业 社区 其他 其它 大 小
        新 老 母 子 分 总 性"""
    ).pattern
    + "+"
)
_PLACES = any_of(
    """中国 美国 英国 法国 德国 日本 韩国 朝鲜 印度 泰国 越南 苏联 俄国 俄罗斯 意大利 西班牙 葡萄牙 加拿大 澳大利亚
    新加坡 巴西 埃及 荷兰 瑞士 瑞典 挪威 土耳其 墨西哥 联合国 欧盟 亚洲 欧洲 非洲 北京 上海 天津 重庆 广州 深圳 南京
    杭州 苏州 武汉 成都 西安 长沙 青岛 厦门 香港 澳门 台湾 台北 高雄 广东 广西 山东 山西 河南 河北 湖南 湖北 江苏 江西
    浙江 福建 四川 云南 贵州 安徽 陕西 辽宁 吉林 海南 新疆 西藏 东京 首尔 纽约 伦敦 巴黎 柏林 罗马 华盛顿 长江 黄河"""
)
_DISTRICT = regex.compile(r"(?P<stem>\p{Han}{2,3})(?<![城都超股楼夜上全本节])(?P<kind>[省市县])")

# The phrase around a name.

_ASIDE = regex.compile(r"(?<=.)(?:[（(，,]|——).*|的$")
_LAST_PART = regex.compile(r"《[^《》]+》$|[^的]*$")
_SEVERAL = regex.compile(r"、|.(?<!共)[和与及跟](?!平)..|[们等俩]$")
_OPENS_A_DESCRIPTION = regex.compile(r"[这那该此某每各本我你他她它]|[一两几]|[\d三四五六七八九十多][个位名家所]")

# Where a text shows that some characters are a name.
_AROUND_A_DOT = regex.compile(rf"(?<=(?P<before>\p{{Han}}{{2,7}}))[{_DOTS}]|(?<=[{_DOTS}])(?P<after>\p{{Han}}{{2,7}})")
_CALLED = regex.compile(
    rf"(?<=叫做?|名为|原名)(?=(?P<name>(?P<name>[{_SURNAMES}]\p{{Han}})\p{{Han}}?))"
    rf"|(?<=(?P<name>\p{{Han}}?(?P<name>\p{{Han}}{{2}})))(?:先生|女士|小姐)"
)
_LABEL = regex.compile(r"(?m)^(\p{Han}{2,5})[：:]")
_GIVEN_NAME = regex.compile(rf"(?<=[{_PLAIN_SURNAMES}])(?=(\p{{Han}}{{2}}))")
_SHORTENED = regex.compile(r"(?<=(\p{Han})\p{Han})(?:(大)学|银(行))")
_BRAND = regex.compile(r"(?<=(\p{Han}{2,4}))(?:股份|有限|技术|科技)*(?:公司|集团)|(?<=(\p{Han}{2}))大学")


class _Signs(NamedTuple):
    """Strings that may be names, going by what stands beside them somewhere in a text."""

    foreign: frozenset[str] = frozenset()  # a part of 约翰·史密斯
    people: frozenset[str] = frozenset()  # if they open with a surname
    others: frozenset[str] = frozenset()  # 北大 beside 北京大学, 华为 beside 华为公司, 建国 beside 王建国


class _Named(NamedTuple):
    name: ProperName
    gender: Gender | None = None
    leaning: float = 0.0


_SIGNS: WeakKeyDictionary[Wording, _Signs] = WeakKeyDictionary()


def traits_of_noun_phrase(wording: Wording, first: int, end: int) -> Traits:
    forms = wording.forms[first:end]
    if all(map(str.isascii, forms)):
        return _traits_of_latin_words(forms, first)
    core = _ASIDE.sub("", simplified("".join(forms)))
    last_part = next(_LAST_PART.finditer(core))[0]
    if not last_part.startswith("《") and _SEVERAL.search(last_part):
        return Traits()
    role = _UP_TO_A_ROLE.match(last_part)  # 校长王芳
    signs = _signs_in(wording)
    for phrase in [last_part[role.end() :], last_part] if role else [last_part]:
        if named := _named_by(phrase, signs, is_sure=wording.is_lone_name):
            ends = list(accumulate(map(len, forms)))
            words = (first + bisect_right(ends, len(core) - len(phrase)), first + bisect_right(ends, len(core) - 1) + 1)
            gender = named.gender or _gender_of(last_part.removesuffix(phrase))
            return Traits(None, gender, named.name, words, leaning=named.leaning, counts_characters=True)
    return Traits(gender=_gender_of(last_part))


def is_a_name(phrase: str) -> bool:
    """Without its text."""
    return any(map(str.isupper, phrase)) or _named_by(simplified(phrase), _Signs(), is_sure=False) is not None


def is_several(phrase: str) -> bool:
    """As a list is, and a noun with 们."""
    return bool(_SEVERAL.search(next(_LAST_PART.finditer(phrase))[0])) and not phrase.endswith("》")


def _traits_of_latin_words(forms: list[str], first: int) -> Traits:
    words = tuple(form.lower() for form in forms if form[0].isalnum())
    if not words or not any(map(str.isupper, forms[0])):
        return Traits()
    return Traits(name=ProperName(words), name_words=(first, first + len(forms)))


def _gender_of(noun: str) -> Gender | None:
    return next((gender for gender, pattern in _GENDERED.items() if pattern.search(noun)), None)


def _named_by(phrase: str, signs: _Signs, is_sure: bool) -> _Named | None:
    """With `is_sure`, the phrase is known to be a name, and the question is of what parts."""
    if not phrase:
        return None
    if (phrase[0], phrase[-1]) == ("《", "》") or _PLACES.fullmatch(phrase):
        return _Named(ProperName((phrase.lower(),)))
    if named := _titled(phrase, signs) or _person(phrase, signs, is_sure):
        return named
    if not is_sure and (_OPENS_A_DESCRIPTION.match(phrase) or _OF_ANY_ORGANISATION.fullmatch(phrase)):
        return None
    if found := _ORGANISATION.fullmatch(phrase) or _DISTRICT.fullmatch(phrase):
        stem = found["stem"].lower()
        short_form = {"大学": f"{stem[-2]}大", "银行": f"{stem[-2]}行"}.get(found["kind"], "")
        is_general = _OF_ANY_ORGANISATION.fullmatch(stem)
        return None if is_general else _Named(ProperName((stem, found["kind"]), initials=short_form))
    is_shown = phrase in signs.others and not _NEVER_IN_A_NAME.search(phrase[1:]) and not _gender_of(phrase)
    return _Named(ProperName((phrase.lower(),))) if is_sure or is_shown else None


def _titled(phrase: str, signs: _Signs) -> _Named | None:
    """王先生, 王芳老师, and 老王 and 小王, who are two."""
    if len(phrase) == 2 and phrase[0] in "老小" and phrase[1] in _SURNAMES:
        return _Named(ProperName((phrase[1],), epithet=ELDER if phrase[0] == "老" else YOUNGER))
    if (found := _TITLE.fullmatch(phrase)) is None:
        return None
    stem = found["stem"]
    title = found["title"]
    if (len(stem) == 1 and stem in _SURNAMES) or _DOUBLE_SURNAMES.fullmatch(stem):
        name = ProperName((stem,), epithet=title)
    elif _TITLES_OF_FULL_NAMES.fullmatch(title) and not _PLACES.fullmatch(stem) and (named := _person(stem, signs)):
        name = named.name
    else:
        return None
    gender: Gender | None = None
    if title in _MASCULINE_TITLES.split() or title in _FEMININE_TITLES.split():
        gender = "masculine" if title in _MASCULINE_TITLES.split() else "feminine"
    family_title = _FAMILY_TITLES.get(title, "")
    # Only a wife goes by another's surname.
    return _Named(name._replace(title=family_title, needs_title=family_title == "mrs"), gender)


def _person(phrase: str, signs: _Signs, is_sure: bool = False) -> _Named | None:
    """The surname is a name's last word, as in the languages that write it last."""
    if _DOTTED.fullmatch(phrase):
        words = tuple(regex.split(f"[{_DOTS}]", phrase.lower()))
        return _Named(ProperName(words), leaning=max(0.0, _leaning_of(words[0][-1])))
    if phrase in signs.foreign or _is_spelled_by_sound(phrase):
        return _Named(ProperName((phrase,)))
    if given := _pet_name(phrase):
        return _Named(ProperName((given,)), leaning=_leaning_of(given[-1]))
    surname = phrase[:2] if _DOUBLE_SURNAMES.match(phrase) else phrase[0]
    given = phrase.removeprefix(surname)
    if (len(surname) == 1 and surname not in _SURNAMES) or not 0 < len(given) <= 2 or _NEVER_IN_A_NAME.search(given):
        return None
    if not (is_sure or phrase in signs.people or _is_likely_a_person(surname, given)):
        return None
    short_form = f"小{given}" if len(given) == 1 else ""
    name = ProperName((_pet_name(given) or given, surname), initials=short_form)
    return _Named(name, leaning=_leaning_of(given))


def _is_likely_a_person(surname: str, given: str) -> bool:
    if _NO_NAMES.fullmatch(surname + given) or _gender_of(given) or given.endswith("子"):
        return False
    is_usual = _GIVEN_CHARACTERS.issuperset(given)
    if surname in _PLAIN_SURNAMES or len(surname) == 2:
        return given[-1] not in _ENDS_A_NOUN or (is_usual and given not in "国朝家")
    return (is_usual and (len(given) == 2 or given not in _ENDS_A_NOUN)) or (surname != "周" and given in _NUMERALS)


def _is_spelled_by_sound(phrase: str) -> bool:
    if len(phrase) < 2 or not _FOREIGN_CHARACTERS.issuperset(phrase) or _BORROWED_WORDS.fullmatch(phrase):
        return False
    if phrase[0] in _SURNAMES and len(phrase) <= 3 and _GIVEN_CHARACTERS.issuperset(phrase[1:]):
        return False  # 马丽
    return len(phrase) > 2 or any(character in _FOREIGN_ONLY for character in phrase)


def _pet_name(phrase: str) -> str | None:
    """小芳, for that and for 阿芳 and 芳芳."""
    if (found := _PET_NAME.fullmatch(phrase)) is None:
        return None
    given = found["given"]
    is_a_name = given in _FEMININE_CHARACTERS + _MASCULINE_CHARACTERS + "明华杰敏静丹亮" or given.isupper()
    return f"小{given}" if is_a_name else None


def _leaning_of(given: str) -> float:
    is_feminine = given[-1] in _FEMININE_CHARACTERS
    is_masculine = given[-1] in _MASCULINE_CHARACTERS
    return _LEANING * (is_feminine - is_masculine)


def _signs_in(wording: Wording) -> _Signs:
    if wording not in _SIGNS:
        text = simplified(wording.text)
        foreign: set[str] = set()
        for found in _AROUND_A_DOT.finditer(text):
            after = found["after"] or ""
            foreign.update(_endings(found["before"] or ""), (after[:end] for end in range(2, len(after) + 1)))
        people = {name for found in _CALLED.finditer(text) for name in found.captures("name")}
        labels = _LABEL.findall(text)
        others = {"".join(found) for found in _SHORTENED.findall(text)}
        others.update(each for found in _BRAND.findall(text) for each in _endings("".join(found)))
        others.update(given for given in _GIVEN_NAME.findall(text) if _GIVEN_CHARACTERS.issuperset(given))
        spelled = (each for each in foreign | set(labels) if _FOREIGN_CHARACTERS.issuperset(each))
        _SIGNS[wording] = _Signs(frozenset(spelled), frozenset(people | set(labels)), frozenset(others))
    return _SIGNS[wording]


def _endings(characters: str) -> list[str]:
    """Those of two or more."""
    return [characters[start:] for start in range(len(characters) - 1)]

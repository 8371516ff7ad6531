"""Lets the rules of Chinese be written once, in simplified characters, and match both scripts."""

from itertools import product

import regex

from .wording import Wording

# A traditional character and its simplified form, for those that the rules have.
_PAIRS = """
    並并 亞亚 佈布 併并 來来 侷局 係系 倆俩 個个 們们 倫伦 偉伟 傑杰 備备 傢家 傳传 價价 優优 儲储 兒儿 內内 兩两
    凱凯 別别 則则 剋克 剛刚 創创 劉刘 劍剑 務务 勝胜 勞劳 區区 卻却 參参 吳吴 呂吕 員员 問问 啟启 喬乔 嘆叹 噹当
    嚮向 嚴严 囌苏 囑嘱 國国 圍围 園园 圖图 團团 執执 堅坚 報报 場场 夢梦 夥伙 奧奥 姍姗 婁娄 婦妇 婭娅 媽妈 嬌娇
    嬸婶 孃娘 孫孙 學学 宮宫 實实 寧宁 寬宽 寶宝 將将 專专 對对 導导 屬属 岡冈 島岛 嵐岚 嶽岳 師师 帶带 幫帮 幾几
    庫库 廈厦 廟庙 廠厂 廣广 張张 強强 彆别 彌弥 彥彦 彿佛 後后 從从 徵征 恆恒 悅悦 愛爱 態态 慶庆 慼戚 憲宪 憶忆
    應应 懷怀 戲戏 戶户 捨舍 捲卷 採采 揚扬 擁拥 擔担 據据 數数 於于 時时 暉晖 曆历 曉晓 書书 會会 朮术 東东 條条
    棟栋 楊杨 業业 極极 榮荣 構构 樂乐 樑梁 樓楼 標标 樣样 樹树 橋桥 機机 檯台 權权 歎叹 歐欧 歡欢 歷历 決决 沒没
    沖冲 況况 湯汤 溫温 漢汉 潔洁 潤润 澤泽 濛蒙 濟济 濤涛 濱滨 瀋沈 瀰弥 瀾澜 灣湾 為为 烏乌 無无 煒炜 營营 爺爷
    爾尔 狀状 瑋玮 瑤瑶 瑪玛 璿璇 瓊琼 產产 畢毕 畫画 當当 發发 監监 盧卢 眾众 矇蒙 硃朱 確确 祕秘 禮礼 種种 稱称
    積积 穎颖 竇窦 箇个 節节 範范 築筑 簡简 簽签 籤签 糰团 紀纪 約约 紅红 納纳 紐纽 紮扎 紹绍 終终 結结 絕绝 絡络
    給给 統统 絲丝 經经 綜综 綠绿 維维 網网 綵彩 緣缘 編编 練练 緹缇 縣县 總总 繆缪 繫系 繼继 續续 纔才 罵骂 羅罗
    義义 聯联 聲声 聶聂 職职 聽听 臘腊 臺台 與与 興兴 艷艳 茲兹 莊庄 莖茎 華华 萊莱 萬万 葉叶 蓆席 蓋盖 蓮莲 蔔卜
    蔣蒋 蕭萧 薑姜 薩萨 藍蓝 藝艺 藥药 蘇苏 蘭兰 處处 號号 術术 衛卫 衝冲 補补 裡里 製制 見见 規规 視视 親亲 觀观
    訂订 計计 託托 記记 設设 許许 訴诉 註注 詞词 詢询 詩诗 話话 該该 誇夸 誌志 認认 語语 說说 誰谁 調调 請请 論论
    諮咨 諸诸 諾诺 講讲 謝谢 譚谭 議议 護护 讓让 豔艳 貝贝 貞贞 負负 責责 貴贵 費费 貿贸 賀贺 資资 賈贾 賓宾 賢贤
    質质 賬账 賴赖 賽赛 趙赵 車车 軍军 軒轩 軟软 輛辆 輝辉 輯辑 輸输 迴回 這这 連连 週周 進进 遊游 過过 達达 遙遥
    遜逊 遞递 遠远 遲迟 選选 遼辽 邁迈 還还 邊边 郵邮 鄉乡 鄒邹 鄧邓 鄭郑 鄰邻 醫医 釋释 銀银 銘铭 銳锐 銷销 鋒锋
    鋼钢 錢钱 錦锦 錫锡 錶表 鍵键 鍾钟 鎮镇 鐘钟 鐵铁 長长 門门 閆闫 開开 間间 閔闵 閤合 閻阎 闆板 關关 陝陕 陳陈
    陸陆 陽阳 隊队 隨随 險险 隻只 雲云 電电 靜静 鞦秋 韋韦 韓韩 項项 頓顿 領领 頭头 顆颗 題题 顏颜 顧顾 颱台 飛飞
    餘余 館馆 餵喂 饒饶 馬马 馮冯 馳驰 駁驳 駱骆 駿骏 驟骤 髮发 鬆松 鬍胡 鬱郁 魯鲁 鮑鲍 鮮鲜 鳳凤 鴻鸿 鵬鹏 鶴鹤
    麗丽 麥麦 麵面 麼么 黃黄 點点 黨党 鼕冬 齊齐 齣出 龍龙 龐庞 龔龚 裏里 爲为
""".split()  # noqa: SIM905
_TO_SIMPLIFIED = {ord(pair[0]): pair[1] for pair in _PAIRS}
_COMMON_TRADITIONAL = "們這個說為來時會國對學發過還沒麼"
_SAMPLE = 10_000  # characters
_CONTEXT = 8  # words


def simplified(text: str) -> str:
    """As far as the rules need it. Each character keeps its place."""
    return text.translate(_TO_SIMPLIFIED)


def is_traditional(text: str) -> bool:
    count = text[:_SAMPLE].count
    return sum(map(count, _COMMON_TRADITIONAL)) > sum(map(count, simplified(_COMMON_TRADITIONAL)))


def in_both_scripts(listed: str) -> frozenset[str]:
    """Every spelling of some words, which spaces part."""
    return frozenset("".join(each) for word in listed.split() for each in product(*map(_spellings, word)))


def _spellings(character: str) -> list[str]:
    return [character, *(pair[0] for pair in _PAIRS if pair[1] == character)]


def any_of(listed: str) -> regex.Pattern[str]:
    """Matches the longest of some words, which spaces part, in a text that is `simplified`."""
    return regex.compile(f"(?:{'|'.join(sorted(listed.split(), key=len, reverse=True))})")


def text_before(wording: Wording, word: int, words: int = _CONTEXT) -> str:
    """Simplified, and within its sentence."""
    first = word
    while first > word - words and wording.form_before(first):
        first -= 1
    return simplified("".join(wording.forms[first:word]))


def text_after(wording: Wording, first: int) -> str:
    """From a word on, simplified, and within the sentence of the word before."""
    end = first
    while end < first + _CONTEXT and wording.form_after(end - 1):
        end += 1
    return simplified("".join(wording.forms[first:end]))

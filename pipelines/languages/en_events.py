"""English dates and places, by which two events are told apart."""

import regex

from .base import DatePart
from .wording import Wording

WEEKDAYS = frozenset(["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"])
_MONTHS = "january february march april may june july august september october november december"
MONTHS = frozenset(_MONTHS.split())
_MONTH_OF = {form: month for month in MONTHS for form in (month, month[:3], f"{month[:3]}.")} | {"sept.": "september"}
_YEAR = regex.compile(r"(1[5-9]|20)\d\d")
_DAY = regex.compile(r"0?([12]?\d|3[01])(st|nd|rd|th)?")

PLACE_MARKS = frozenset(["in", "near", "off", "outside", "across", "throughout"])
NAME_ENDINGS = frozenset(["inc", "corp", "corporation", "co", "company", "ltd", "plc", "llc", "group", "holdings"])

# Names that lie in, or stand for, another of their rank are left out: Holland, Korea, Georgia, Washington.
_PLACES = {
    "country": """afghanistan albania algeria angola argentina armenia australia austria azerbaijan bahamas bahrain
        bangladesh barbados belarus belgium belize benin bhutan bolivia bosnia botswana brazil brunei bulgaria
        burkina_faso burundi cambodia cameroon canada chile china colombia congo costa_rica croatia cuba cyprus
        czech_republic denmark djibouti dominican_republic ecuador egypt el_salvador eritrea estonia eswatini ethiopia
        fiji finland france gabon gambia germany ghana greece guatemala guyana haiti honduras hungary iceland india
        indonesia iran iraq ireland israel italy ivory_coast jamaica japan kazakhstan kenya kosovo kuwait kyrgyzstan
        laos latvia lebanon lesotho liberia libya lithuania luxembourg madagascar malawi malaysia maldives mali malta
        mauritania mauritius mexico moldova mongolia montenegro morocco mozambique myanmar namibia nepal netherlands
        new_zealand nicaragua niger nigeria north_korea north_macedonia norway oman pakistan panama papua_new_guinea
        paraguay peru philippines poland portugal qatar romania russia rwanda samoa saudi_arabia senegal serbia
        sierra_leone singapore slovakia slovenia somalia south_africa south_korea south_sudan spain sri_lanka sudan
        suriname sweden switzerland syria taiwan tajikistan tanzania thailand togo tonga tunisia turkey turkmenistan
        uganda ukraine united_arab_emirates united_kingdom united_states uruguay uzbekistan vanuatu venezuela vietnam
        yemen zambia zimbabwe""",
    "state": """alabama alaska arizona arkansas california colorado connecticut delaware florida hawaii idaho illinois
        indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota mississippi missouri
        montana nebraska nevada new_hampshire new_jersey new_mexico new_york north_carolina north_dakota ohio oklahoma
        oregon pennsylvania rhode_island south_carolina south_dakota tennessee texas utah vermont virginia west_virginia
        wisconsin wyoming alberta british_columbia manitoba nova_scotia ontario quebec saskatchewan new_south_wales
        queensland tasmania england scotland wales""",
    "continent": "africa antarctica asia europe north_america south_america",
}
PLACE_RANKS = {name.replace("_", " "): rank for rank, names in _PLACES.items() for name in names.split()}


def find_date(wording: Wording, word: int) -> DatePart | None:
    form = wording.form(word)
    if form.lower() in WEEKDAYS:
        return DatePart("weekday", form.lower())
    if month := _month_at(wording, word):
        return DatePart("month", month)
    if _YEAR.fullmatch(form):
        return DatePart("year", form)
    following = word + 1 + (wording.form(word + 1) == "of")
    if (day := _DAY.fullmatch(form)) and (_month_at(wording, word - 1) or _month_at(wording, following)):
        return DatePart("day", day[1])
    return None


def _month_at(wording: Wording, word: int) -> str | None:
    """*Theresa May* and *Jan Berg* are people."""
    form = wording.form(word)
    month = _MONTH_OF.get(form.lower())
    if month is None or not form[0].isupper():
        return None
    before = wording.form_before(word)
    after = wording.form_after(word)
    has_number = before[:1].isdigit() or after[:1].isdigit()
    is_in_name = after.istitle() or (before.istitle() and not wording.opens_clause(word - 1))
    return month if has_number or (form.lower() == month and not is_in_name) else None

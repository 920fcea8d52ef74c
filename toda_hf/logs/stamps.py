"""Dates and times as phones write them in their owners' languages, such as `4.3.2025 klo 21.05`."""

import re

from toda_hf.data.names import plain, plain_set

DATE = r"\d{1,4}[./\-年년]\s?\d{1,2}[./\-月월]\s?\d{1,4}[.日일]?"
CLOCK = r"(?P<hour>\d\d?)(?:[:.]|\s?h\s?)(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
WORDS = r"[^\d:\[\]\-\n]"  # between and after the numbers: a comma, "at", or the time of day
STAMP = rf"(?P<date>{DATE})(?P<before>{WORDS}{{1,14}}?){CLOCK}(?P<after>{WORDS}{{0,18}}?)"
CLOCK_FIRST = rf"(?P<before>{WORDS}{{0,6}}){CLOCK}(?P<after>{WORDS}{{1,18}}?)(?P<date>{DATE})"
SPELLINGS = (re.compile(STAMP), re.compile(CLOCK_FIRST))

FILLERS = plain_set("at à às a_las alle um om kl klo uhr г ч น h be")  # noqa: RUF001
MORNING = plain_set(
    "am vorm morgens vormittags nachts da_manhã da_madrugada de_la_mañana de_la_madrugada du_matin "
    "in_the_morning fm öö πμ sa pg ص 上午 早上 清晨 凌晨 午前 오전"
)
AFTERNOON = plain_set(
    "pm nachm nachmittags abends da_tarde da_noite de_la_tarde de_la_noche du_soir in_the_afternoon "
    "in_the_evening em ös μμ ch ptg م 下午 傍晚 晚上 午後 오후"
)
NOON = plain_set("mittags noon meio_dia del_mediodía 中午")  # from eleven until one or two
# What dateutil reads as it is. The capitals of the United States' style also say that the month comes first.
USUAL = re.compile(r"(?!.*(\. |/25\d\d))[0-9 :/.,+TZ-]*|.*:[0-9]{2}\s?[AP]M")
MAX_STAMP_CHARACTERS = 60
BUDDHIST_YEARS, BUDDHIST_LEAD = range(2500, 2700), 543  # as Thai phones count


def in_usual_spelling(text: str) -> str:
    """Return a date and time without its language's words and digits. Any other text comes back as it is.

    Example:
        ```python
        in_usual_spelling("2025/3/4 下午9:05")  # "2025/3/4 21:05:00"
        ```
    """
    if len(text) > MAX_STAMP_CHARACTERS or USUAL.fullmatch(text):
        return text
    match = next(filter(None, (spelling.fullmatch(text) for spelling in SPELLINGS)), None)
    if match is None:
        return text
    words = {plain(match[part]) for part in ("before", "after")} - FILLERS - {""}
    hour = int(match["hour"])
    if words & MORNING:
        hour = 0 if hour == 12 else hour
    elif words & AFTERNOON or (words & NOON and hour < 11):
        hour = hour % 12 + 12
    elif words - NOON:
        return text
    numbers = re.findall(r"\d+", match["date"])
    date = "/".join(
        str(int(own) - BUDDHIST_LEAD * (int(own) in BUDDHIST_YEARS)).zfill(len(own)) for own in numbers
    )
    return f"{date} {hour:02}:{int(match['minute']):02}:{int(match['second'] or 0):02}"

"""A chat exported from WhatsApp, on Android or an iPhone and in any language, or copied from its apps."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from toda_hf.data.labels import SYSTEM
from toda_hf.data.names import plain, plain_set, usual_role
from toda_hf.logs.formats.transcript import is_title
from toda_hf.logs.stamps import CLOCK_FIRST, STAMP
from toda_hf.logs.vendors import Export, Format, Message

YEARLESS = re.compile(r"\d\d?[./-]\d\d?\.?, \d\d?[:.]\d\d[^\d\[\]]{0,8}")  # in messages copied on a phone
OPENINGS = [
    re.compile(rf"(?P<time>{STAMP})\s[-\u2013]\s"),  # Android
    re.compile(rf"(?P<time>{CLOCK_FIRST})\s[-\u2013]\s"),
    re.compile(rf"\[(?P<time>{STAMP})\]\s"),  # iPhone
    re.compile(rf"\[(?P<time>{CLOCK_FIRST})\]\s"),  # the web app
    re.compile(rf"\[(?P<time>{YEARLESS.pattern})\]\s"),
    re.compile(rf"(?P<time>{STAMP})(?<![^\dMm.]):\s(?=[^:]+:\s)"),  # iPhones until 2018
]
NAME = re.compile(r"(.{1,60}?)[:\uff1a](?:\s|$)|(.{1,60}?)\uff1a")
MAX_NAME_WORDS = 7
OWN_WORDS = "\u200e"  # an iPhone puts this invisible mark before whatever WhatsApp wrote itself
MARKS = re.compile("[\ufeff\u200e\u200f\u202a-\u202e\u2066-\u2069]")
PLAIN_NAME = str.maketrans("\u00a0\u202f\u2011", "  -")
# Beside `a.m.` and `p.m.`, a transcript that somebody typed has no words or unusual signs in its times.
TYPED_TIME = re.compile(r"[0-9./-]+,? [0-9:.]+( ?[ap]\.?m\.?)?", re.IGNORECASE)

MEDIA = re.compile(
    r"<(?![a-z]+(?: [a-z]+)*>)[^\W\d][^<>@/\n]{2,60}>"  # <Media omitted>, but not a typed <order number>
    r"|<\s?\w+(?: \w+)?\s?:\s[^<>\n]+\.\w{2,5}\s?>"
    r"|[A-Z]{3}-\d{8}-WA\d+\.\w{0,5} \([^()\n]+\)"
    r"|[^\n]+\.\w{2,5} \((?i:[^()\n]*(attached|angehängt|adjunto|joint|anexado|allegato|bijgevoegd"
    r"|terlampir|ekli|добавлен)[^()\n]*)\)"
    r"|\w+\s?: https://maps\.google\.com/\?q=\S+"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
)
EDITED = re.compile(
    r"<[^<>\n]{0,40}(edited|bearbeitet|editó|editad|modifi|bewerkt|diedit|düzenlendi|edytowan|изменено"
    r"|تعديل|编辑|編輯|編集|수정)[^<>\n]{0,20}>\Z"
)
# What Android writes under a person's name, with nothing to set it apart from their own words.
STAND_INS = plain_set(
    "null This_message_was_deleted You_deleted_this_message Waiting_for_this_message live_location_shared "
    "Missed_voice_call Missed_video_call Diese_Nachricht_wurde_gelöscht Du_hast_diese_Nachricht_gelöscht "
    "Verpasster_Sprachanruf Verpasster_Videoanruf Se_eliminó_este_mensaje Eliminaste_este_mensaje "
    "Este_mensaje_fue_eliminado Llamada_perdida Videollamada_perdida Ce_message_a_été_supprimé "
    "Vous_avez_supprimé_ce_message Appel_vocal_manqué Appel_vidéo_manqué Mensagem_apagada "
    "Esta_mensagem_foi_apagada Você_apagou_esta_mensagem Chamada_de_voz_perdida Chamada_de_vídeo_perdida "
    "Questo_messaggio_è_stato_eliminato Hai_eliminato_questo_messaggio Dit_bericht_is_verwijderd "
    "Pesan_ini_dihapus Pesan_ini_telah_dihapus Anda_menghapus_pesan_ini Bu_mesaj_silindi Bu_mesajı_sildiniz "  # noqa: RUF001
    "Данное_сообщение_удалено Это_сообщение_удалено Вы_удалили_данное_сообщение "
    "تم_حذف_هذه_الرسالة 此消息已删除"
)
UNMARKED_NOTICE = re.compile(r"Messages (and calls|to this \w+) are .{0,20}end-to-end encrypt|POLL:\n")
IPHONE_CHAT = "_chat"


class Opening(NamedTuple):
    """A message's first line. A notice has no name."""

    time: str
    name: str
    text: str
    is_marked: bool  # as an iPhone marks a line with an attachment


def has_text(start: str) -> bool:
    """Return whether a text is WhatsApp's, and not a transcript that has its times in a like style."""
    lines = start.strip().splitlines()
    openings = [_opening(line) for line in lines]
    if not (openings and openings[0]):
        return False
    found = [own for own in openings if own]
    if MARKS.search(start) or any(MEDIA.match(own.text) for own in found):
        return True
    if not all(TYPED_TIME.fullmatch(own.time) for own in found):
        return True
    names = {own.name for own in found} - {""}
    has_breaks = any(
        opening and (not above.strip() or is_title(above))
        for (above, _), opening in zip(pairwise(lines), openings[1:], strict=True)
    )
    return not (has_breaks or all(map(usual_role, names)) or SYSTEM in map(plain, names))


def read(export: Export) -> Iterator[Message]:
    """Give each message, with the lines that continue it. A chat is one conversation."""
    chat = export.stem
    if chat == IPHONE_CHAT:
        chat = PurePath(export.name).parent.name.removesuffix(".zip") or chat
    opening, place, more = None, "", list[str]()
    for record in export.records:
        following = _opening(record.value)
        if following and not (opening and _is_pasted(following, opening)):
            if opening:
                yield _message(chat, place, opening, more)
            opening, place, more = following, record.place, []
        elif opening:
            more.append(record.value)
        elif record.value.strip():
            yield _message(chat, record.place, Opening("", "", record.value, False), [])
    if opening is None:
        raise export.refusal("", "no line starts with a date and a time, as in WhatsApp. Export it again.")
    yield _message(chat, place, opening, more)


def is_attachment(name: str, neighbours: Collection[str]) -> bool:
    """Return whether a file was sent in the chat that lies beside it, and so is no log itself."""
    is_numbered = f"{IPHONE_CHAT}.txt" in neighbours and re.match(r"\d{8}-", name)
    return bool(is_numbered or re.match(r"[A-Z]{3}-\d{8}-WA\d+", name))


def _opening(line: str) -> Opening | None:
    head, colon, text = line.partition(": ")
    bare = MARKS.sub("", head) + colon + text
    stamp = next(filter(None, (style.match(bare) for style in OPENINGS)), None)
    if stamp is None:
        return None
    time, rest = stamp["time"].strip(), bare[stamp.end() :]
    named = NAME.match(rest)
    name = MARKS.sub("", named[1] or named[2]).translate(PLAIN_NAME).strip() if named else ""
    # A notice can have a colon too: Sam changed the subject to "Order: 12".
    is_sentence = len(name.split()) > MAX_NAME_WORDS or len(re.findall('["“”„«»]', name)) % 2
    if not named or is_sentence or (len(name.split()) > 3 and re.search(r"\w{4}\. ", name)):
        return Opening(time, "", rest, False)
    return Opening(time, name, rest[named.end() :], line.startswith(OWN_WORDS))


def _is_pasted(line: Opening, above: Opening) -> bool:
    """Return whether a line that starts with a time is part of the message above, by its other style."""
    own, usual = (re.sub(r"[^./-]", "", time.split()[0]) for time in (line.time, above.time))
    is_from_web = not own and bool(usual)  # its clock comes first
    return own != usual and (is_from_web or bool(YEARLESS.fullmatch(line.time)) or not line.name)


def _message(chat: str, place: str, opening: Opening, more: list[str]) -> Message:
    whole = "\n".join([opening.text, *more]).strip()
    words = _words(whole, opening.is_marked) if opening.name else ""
    left_out = "" if words or not whole else "notice(s) and attachment(s)"
    source = {"time": opening.time, "speaker": opening.name, "text": whole}
    aliases = (opening.name.removeprefix("~"),)  # the mark of someone who is not among the contacts
    time = None if YEARLESS.fullmatch(opening.time) else opening.time
    return Message(chat, place, words, None, opening.name, aliases, time, left_out=left_out, source=source)


def _words(text: str, has_attachment: bool) -> str:
    """Return what a person typed, which may be an attachment's caption, without what WhatsApp added."""
    before, mark, after = text.partition(OWN_WORDS)
    if mark and (not before or has_attachment or MEDIA.fullmatch(after)):
        is_file_name = re.fullmatch(r"[^\n]+\.\w{2,5}( • [^\n]*)?\s*", before)
        text = "" if is_file_name else before
        if not before and MEDIA.fullmatch(after.partition("\n")[0]):
            text = after  # Android in a right-to-left language, with a caption below
    text = EDITED.sub("", MARKS.sub("", text).strip()).strip()
    first, _, caption = text.partition("\n")
    if MEDIA.fullmatch(first.strip()):
        return "" if caption.strip() and first.startswith(caption.strip()) else caption.strip()
    is_stand_in = len(text) < 60 and plain(text) in STAND_INS
    return "" if is_stand_in or UNMARKED_NOTICE.match(text) else text


WHATSAPP = Format("whatsapp", "a WhatsApp chat", read, has_text=has_text)

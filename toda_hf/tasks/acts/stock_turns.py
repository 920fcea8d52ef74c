"""Sentence frames for what support chats are full of and booking corpora lack: troubles, refusals and whys.

`(a|b)` is a choice, and `*` any word, so that a frame teaches a form and no topic.
"""

import random
import re
from collections.abc import Sequence

CHOICE = re.compile(r"\(([^()]*)\)")

GREETINGS = (
    "(Hi|Hi|Hello|Hello|Hey|Hi there|Hey there|Hello there|Hiya|Heya|Yo|Howdy|Greetings|Good morning"
    "|Good afternoon|Good evening)"
)
WELCOME = (
    "(||Welcome to *.|I'm *.|This is * from *.|You're through to * support.) "
    "(|How can I help?|How may I help you today?|What can I do for you?|What do you need?)"
)
# Words that perform no act.
USER_FILLERS = "(ugh|um|hmm|so|well|oh|lol|omg|look|honestly|btw|wait|seriously|mate|sorry)"
SYSTEM_FILLERS = (
    "(Sorry to hear that.|I understand.|I apologise for the trouble.|One moment.|Let me check.|Bear with me."
    "|Sorry about that.)"
)

_THING = "(my|my|my|the|our|my new|this) (*|*|* *)"
_DO = "(cancel|change|reset|return|update|close|renew|activate|track|pay|fix|stop|open|replace|remove|*)"
_DONE = "(cancelled|changed|reset|returned|updated|closed|renewed|activated|sent|issued|replaced|refunded)"
_SPOILT = "(blocked|declined|lost|stolen|damaged|delayed|cancelled|locked|rejected|suspended|cut off)"
_WHEN = "(||today|yesterday|again|last week|this morning|on Monday|at the *|since Friday|for days)"

USER_FRAMES = {
    "inform": (
        f"{_THING} (is|was|got|has been|keeps getting) {_SPOILT} {_WHEN}.",
        f"{_THING} (isn't|is not|stopped|is still not) (working|loading|showing up|connecting) {_WHEN}.",
        f"{_THING} (hasn't come|didn't turn up|doesn't work|won't start|is missing|is late|is wrong|broke).",
        f"I (can't|cannot|couldn't|am unable to|tried to) (use|find|get into|access|see|{_DO}) {_THING}.",
        f"I (lost|forgot|broke|never got|haven't received|am still waiting for|paid for) {_THING} {_WHEN}.",
        f"(I was|I've been|I got) (charged|billed) (too much|again|$35|double) (|for {_THING}).",
        f"(I have|There is|I'm having|I've got) (a problem|an issue|an error|trouble) with {_THING}.",
        f"(I want to|I need to|I'd like to|Please|Help me|Can you|I'm trying to) {_DO} {_THING}.",
        "(I want to|Let me|I need to) (speak|talk) (to|with) (a|a real|your) (person|manager|agent|*).",
    ),
    "request": (
        f"(How|Where|When) (do|can|should) I {_DO} ({_THING}|it|a *)?",
        f"Why (is|was) {_THING} {_SPOILT}?",
        f"Why (can't I {_DO} {_THING}|did you {_DO} {_THING}|am I paying for *|do I need a *)?",
        f"(What is|What's|Where is|Where's|When is|How much is|What happened to) {_THING}?",
        f"(When|How soon|What time) will {_THING} (come|start|end|be {_DONE}|be ready)?",
        f"How long (does it take|will it take|do I have) to {_DO} {_THING}?",
    ),
    "deny": ("(I don't want|I do not want|Not|Anything but) (the|a|that) (*|* *|* one).",),
}
SYSTEM_FRAMES = {
    "inform": (
        "(Your|The) (*|* *) (is|was|is currently) ($120|35 euros|due on Friday|on its way|in *|pending).",
        f"(Your|The) * was {_SPOILT} (because of|after|due to) (a *|the * *).",
        f"You can {_DO} (it|your *) (in the *|under *|on our website|at any *).",
        "(It|That|A *) (takes|usually takes|can take) (two|3 to 5|up to ten) (days|working days|hours).",
    ),
    "request": (
        "Please (enter|send me|give me) your (*|* number|* *).",
        "(Can I have|Could you tell me|What is) your (*|* number|* *)?",
    ),
    "sys-notify-success": (f"(|Done.|All set.) (I have {_DONE} your *|Your * (has been|is now) {_DONE}).",),
}

_OFFERED = "(the|our|a) (*|* *) (|plan|option|package|service)(||, with * for $12| for $9 a month)"
_MORE = "(Anything else?|Anything else I can help with?|Do you need anything else?)"
_DETAIL = "(address|phone number|email|postcode|account|card|office|*|* address|* number)"
# A corpus's user turns an offer down by asking for another, so a model takes any short reply for a yes.
REFUSALS = {
    "user-negate": "(No|No|Nope|Nah|Not really|Not interested|I'll pass|That won't work)(.|)",
    "user-negate thank_you": "(No thanks|No, thank you|Nah, thanks|Thanks, but no)(.|)",
}
# What the system may say, by its acts, and the user's replies to it, by theirs.
PROMPTS = {
    "sys-offer": (
        f"((How about|What about) {_OFFERED}?|(I can offer you|I recommend|We have) {_OFFERED}.)",
        REFUSALS
        | {
            "ack": "(That works|That will do|Sounds good|Perfect|Okay|Great|That's fine|Fine by me)(.|)",
            "reqalts": "(Anything else|Got another one|What else is there|Any other options)?",
        },
    ),
    "request": (
        f"(Where (should|shall) (we|I) (send|deliver|collect) it|Which {_DETAIL} (is it|should I use))?",
        {"inform": f"(To|At|From|Use|) (my|the|our) (|home|work|new|usual|*) {_DETAIL}(.|, please.|)"},
    ),
    "sys-notify-success": (
        f"Your * (has been|is now) {_DONE}.",
        {"thank_you": "(Cheers|Cheers mate|Ta|Many thanks|Much appreciated|Appreciate it)(.|!|)"},
    ),
    "sys-notify-success reqalts": (
        f"Your * (has been|is now) {_DONE}. {_MORE}",
        {"user-negate thank_you": "(No thanks|No, thank you|Nope, thanks|No, that's it, cheers)(.|)"},
    ),
}


def fill(frame: str, vocabulary: Sequence[str], rng: random.Random) -> str:
    while CHOICE.search(frame):
        frame = CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), frame)
    text = " ".join(re.sub(r"\*", lambda _: rng.choice(vocabulary), frame).split())
    return re.sub(r" (?=[.?,!])", "", text[:1].upper() + text[1:])

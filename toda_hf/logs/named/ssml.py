"""Takes the markup for speech out of a voice bot's reply."""

import re

TAG = re.compile(r"<[^<>]*>")


def spoken(text: object) -> object:
    """Return the words of a reply in SSML, and any other reply as it is."""
    if isinstance(text, str) and text.lstrip().startswith("<speak"):
        return " ".join(
            TAG.sub(lambda tag: " " * tag[0].startswith(("<break", "</s>", "</p>")), text).split()
        )
    return text

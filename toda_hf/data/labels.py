"""The 20 universal dialogue acts of Paul et al. (2019), and who may perform them."""

from typing import NamedTuple

USER = "user"
SYSTEM = "system"
SPEAKERS = (USER, SYSTEM)


class Definition(NamedTuple):
    meaning: str
    examples: tuple[str, ...]


# The order is the order of the label ids in every dataset and model.
DEFINITIONS = {
    "ack": Definition(
        "Accepts or acknowledges what was offered.", ("Okay, that one will do.", "Sounds good.")
    ),
    "affirm": Definition("Says yes to a question.", ("Yes please.", "That's correct.")),
    "bye": Definition("Ends the conversation.", ("Bye for now.", "Have a nice evening.")),
    "deny": Definition("Rules out a named value.", ("I don't want Greek food.", "Not in the north.")),
    "inform": Definition(
        "Gives a value, or states a goal.", ("I need a taxi at six.", "The address is 4 Quay Street.")
    ),
    "repeat": Definition(
        "Asks for the last turn again.", ("Could you repeat that?", "Sorry, what was that?")
    ),
    "reqalts": Definition(
        "Asks for another option; from the system, asks if more is needed.",
        ("Is there a different one?", "Anything else I can do for you?"),
    ),
    "request": Definition("Asks for a value.", ("How much does it cost?", "Which day do you leave?")),
    "restart": Definition("Asks to begin again.", ("Can we start over?",)),
    "thank_you": Definition("Thanks the other party.", ("Thanks a lot.", "I appreciate your help.")),
    "user-confirm": Definition("Checks whether a value holds.", ("Is it in the cheap price range?",)),
    "sys-impl-confirm": Definition(
        "Repeats a value in passing, without asking about it.",
        ("There are restaurants serving Thai food. What area do you want?",),
    ),
    "sys-expl-confirm": Definition(
        "Asks for a yes or a no before going on.", ("Two seats on Friday, is that right?", "Shall I book it?")
    ),
    "sys-hi": Definition("Greets the user.", ("Hello, how can I help?",)),
    "user-hi": Definition("Greets the system.", ("Hi there.", "Good morning.")),
    "sys-negate": Definition(
        "Says that what was asked for cannot be had.", ("7 pm is not available. Would 8 pm do?",)
    ),
    "user-negate": Definition("Says no to a question or an offer.", ("No, not yet.", "That's wrong.")),
    "sys-notify-failure": Definition(
        "Reports that a search or an action failed.", ("Sorry, the booking did not go through.",)
    ),
    "sys-notify-success": Definition("Reports that an action is done.", ("Your table is booked.",)),
    "sys-offer": Definition("Proposes one option or several.", ("How about the Harbour Inn?",)),
}
ACTS = tuple(DEFINITIONS)


def may_perform(speaker: str, act: str) -> bool:
    """A `sys-` act is never a user's, nor a `user-` act the system's."""
    return not act.startswith("sys-" if speaker == USER else "user-")

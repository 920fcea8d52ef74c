"""The labels: 20 universal acts (Paul et al., 2019) and 16 signals for turns, and 4 outcomes."""

from typing import NamedTuple

USER = "user"
"""The speaker who wants something: the customer, or whoever talks to the bot."""
SYSTEM = "system"
"""The speaker who serves the user, whether a person or a bot."""
SPEAKERS = (USER, SYSTEM)


class Definition(NamedTuple):
    """What an act means, with turns that perform it."""

    meaning: str
    examples: tuple[str, ...]


class SignalDefinition(NamedTuple):
    """Who can give a signal, what it means, and a turn that gives it."""

    speaker: str
    meaning: str
    example: str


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
"""The names of the 20 universal dialogue acts, in the dataset's order. `toda acts` defines each."""

SIGNAL_DEFINITIONS = {
    "problem": SignalDefinition(
        USER, "Says that something is wrong, missing or not working.", "The parcel never came."
    ),
    "frustration": SignalDefinition(
        USER, "Shows annoyance, anger, distress or disappointment in its wording.", "This is ridiculous."
    ),
    "wants-human": SignalDefinition(
        USER, "Asks for a person, a manager or a formal complaint.", "Put me through to a real person."
    ),
    "still-broken": SignalDefinition(
        USER, "Says that a remedy failed, or was tried already.", "I restarted it, and nothing changed."
    ),
    "fixed": SignalDefinition(
        USER, "Says that it works now, or that the question is answered.", "That did it, I'm in."
    ),
    "chasing": SignalDefinition(
        USER, "Asks whether anyone is there, or how much longer.", "Hello? Any news?"
    ),
    "praise": SignalDefinition(
        USER, "Is pleased with the help, beyond a plain thanks.", "You have been wonderful."
    ),
    "apology": SignalDefinition(SYSTEM, "Apologises, or shows sympathy.", "I'm sorry about the wait."),
    "hold": SignalDefinition(
        SYSTEM, "Asks the user to wait, or says that it is looking now.", "One moment while I check."
    ),
    "instruction": SignalDefinition(
        SYSTEM, "Tells the user a step to take outside the chat.", "Open Settings and tap Reset."
    ),
    "identity-check": SignalDefinition(
        SYSTEM,
        "Asks for a name, an email, an order number or other proof of who the user is.",
        "Which email is on the account?",
    ),
    "handoff": SignalDefinition(
        SYSTEM,
        "Passes the matter, or sends the user, to another person, team or company.",
        "I'm passing this to our billing team.",
    ),
    "follow-up": SignalDefinition(
        SYSTEM,
        "Promises something after the chat: an email, a refund, a call.",
        "We will email you by Friday.",
    ),
    "refusal": SignalDefinition(
        SYSTEM, "Says that it cannot or will not do what was asked.", "I can't refund a used ticket."
    ),
    "not-understood": SignalDefinition(
        SYSTEM, "Says that it did not understand, or asks the user to rephrase.", "Sorry, I didn't get that."
    ),
    "presence-check": SignalDefinition(
        SYSTEM,
        "Asks whether the user is still there, or closes because of silence.",
        "Are you still with me?",
    ),
}
SIGNALS = tuple(SIGNAL_DEFINITIONS)

OUTCOME_DEFINITIONS = {
    "resolved": "What the user came for was done, fixed or answered, and the user did not object.",
    "handed-off": "It is left with another person, team or company, or for later.",
    "unresolved": "It was refused or is still broken, or the user left unconvinced.",
    "abandoned": "The user stopped answering before any of these.",
}
OUTCOMES = tuple(OUTCOME_DEFINITIONS)


def may_perform(speaker: str, label: str) -> bool:
    """Return whether a turn of this speaker can have the act or signal. Only a user can have `user-hi`."""
    if label in SIGNAL_DEFINITIONS:
        return SIGNAL_DEFINITIONS[label].speaker == speaker
    return not label.startswith("sys-" if speaker == USER else "user-")

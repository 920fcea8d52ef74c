"""Questions that are put both to a release, by `scripts/record_release.py`, and to today's code.

They use only the public surface. Each runs inside the folder of stored files, and returns plain JSON.
"""

import inspect
import io
import json
from contextlib import redirect_stderr, redirect_stdout
from functools import cached_property
from pathlib import Path

import typer
import yaml

import toda_hf
import toda_hf.metrics
from toda_hf.cli import app, main

TAGGERS = ("context", "bert", "udat", "added-head", "own-labels")
TRACKERS = ("trippy", "mintl")
CLASSES = dict.fromkeys(TAGGERS, "ContextTagger") | {"bert": "TodaBert", "udat": "UDat"}
CLASSES |= {"trippy": "TripPy", "mintl": "MinTL"}
TURNS = [
    {"speaker": "user", "text": "I need a restaurant in the quay."},
    {"speaker": "system", "text": "Which food would you like?"},
    {"speaker": "user", "text": "I want polish food today."},
    {"speaker": "system", "text": "Wawel is good. Shall I book it?"},
    {"speaker": "user", "text": "Yes, book a table at 10:30."},
    {"speaker": "system", "text": "Done. Anything else?"},
    {"speaker": "user", "text": "Thanks, bye."},
]
# The shortest recipe of each kind. The copy that a run saves spells out every other key.
SHORTEST_RECIPES = {
    "tagger": {"config": "sgd-universal"},
    "tracker": {"config": "sim-m-states", "model": "trippy"},
    "adapted": {"config": "sim-m-states", "objective": "masked-spans"},
}


def run(*words):
    """Run a command that must succeed, and return what it prints on standard output and on standard error."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            main([str(word) for word in words])
        except SystemExit as stop:
            assert not stop.code, err.getvalue()
    return out.getvalue(), err.getvalue()


def train(name, **keys):
    """Train into the folder `name`, and return the recipe that the run saved there."""
    quick = {"base_model": "encoder", "data": "dataset", "max_steps": 1, "bf16": False, "save_strategy": "no"}
    Path("new.yaml").write_text(yaml.safe_dump(quick | keys))
    run("train", "new.yaml", "--out", name)
    Path("new.yaml").unlink()
    return yaml.safe_load(Path(name, "recipe.yaml").read_text())


def names():
    """Describe every public function, class and constant, and the sessions that the classes make."""
    found = {name: getattr(toda_hf, name) for name in toda_hf.__all__}
    described = {name: _describe(value) for name, value in found.items()}
    described["ACTS"] = list(toda_hf.ACTS)
    described["TodaError"] = {base.__name__: {} for base in toda_hf.TodaError.__mro__}
    described["Tagger.session()"] = _members(type(toda_hf.Tagger("context").session()))
    described["Tracker.session()"] = _members(type(toda_hf.Tracker("trippy").session()))
    paths = {name: getattr(toda_hf.metrics, name) for name in toda_hf.metrics.__all__}
    return described | {"metrics": {name: Path(path).is_file() for name, path in paths.items()}}


def _describe(value):
    if not callable(value) or value is toda_hf.TodaError:
        return {}
    return signature(value.__init__) | _members(value) if inspect.isclass(value) else signature(value)


def _members(class_):
    """Describe the methods and properties that toda defines, leaving out those of transformers."""
    ours = {name for base in class_.__mro__ if base.__module__.startswith("toda_hf") for name in vars(base)}
    members = {name: getattr(class_, name) for name in sorted(ours) if not name.startswith("_")}
    return {
        name: signature(member) if callable(member) else {"kind": "property"}
        for name, member in members.items()
        if inspect.isroutine(member) or isinstance(member, property | cached_property)
    }


def signature(function):
    """List each way to pass each argument, so that a signature which allows more is a superset."""
    arguments, required = {}, []
    parameters = [own for own in inspect.signature(function).parameters.values() if own.name != "self"]
    for position, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            arguments["*" if parameter.kind == parameter.VAR_POSITIONAL else "**"] = {}
            continue
        ways = arguments[parameter.name] = {}
        if parameter.kind != parameter.KEYWORD_ONLY:
            ways["position"] = position
        if parameter.kind != parameter.POSITIONAL_ONLY:
            ways["by_name"] = True
        if parameter.default is parameter.empty:
            required.append(parameter.name)
        else:
            ways["default"] = repr(parameter.default)
    return {"arguments": arguments, "required": required}


def commands(command=None):
    """Describe a command's arguments, flags and subcommands. By default it is `toda` itself."""
    command = command or typer.main.get_command(app)
    arguments, required = {}, []
    positional = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for parameter in command.params:
        if parameter in positional:
            spellings, ways = [f"argument {positional.index(parameter) + 1}"], {}
        else:
            spellings, ways = parameter.opts + parameter.secondary_opts, {"is_switch": parameter.is_flag}
        if parameter.multiple or parameter.nargs == -1:
            ways["repeats"] = True
        if parameter.required:
            required += spellings
        elif parameter.default is not None:
            ways["default"] = str(parameter.default)
        arguments |= dict.fromkeys(spellings, ways)
    below = {name: commands(own) for name, own in getattr(command, "commands", {}).items()}
    return {"arguments": arguments, "required": required} | below


def recipe_keys(kind):
    """Return every key of this kind of recipe, with its default."""
    return train(f"shortest-{kind}", **SHORTEST_RECIPES[kind])


def tagger_answers(name):
    """Return a stored tagger's tags, by each way to ask for them."""
    tagger = toda_hf.Tagger(name)
    session = tagger.session()
    renamed = [{"who": {"user": "Kim", "system": "Sam"}[t["speaker"]], "said": t["text"]} for t in TURNS]
    return {
        "labels": tagger.labels,
        "speaker_labels": tagger.speaker_labels,
        "threshold": tagger.threshold,
        "list": tagger.tag(TURNS),
        "torch": toda_hf.Tagger(name, backend="torch").tag(TURNS),
        "session": [session.add(**turn) for turn in TURNS],
        "described": tagger.tag(renamed, text_column="said", speaker_column="who", user="Kim", agent="Sam"),
        "command": _json_lines(run("tag", "log.csv", "--model", name)[0]),
    }


def tracker_answers(name):
    """Return a stored tracker's states, by each way to ask for them."""
    tracker = toda_hf.Tracker(name)
    session = tracker.session()
    return {
        "slots": tracker.slots,
        "list": tracker.track(TURNS),
        "session": [session.add(**turn) for turn in TURNS],
        "command": _json_lines(run("track", "log.csv", "--model", name)[0]),
    }


def pipeline_answers(name):
    """Return what a stored model gives through transformers, once toda's classes are registered."""
    from transformers import AutoModel, pipeline

    import toda_hf.auto

    assert isinstance(AutoModel.from_pretrained(name), getattr(toda_hf, CLASSES[name]))
    return pipeline("dialogue-state" if name in TRACKERS else "dialogue-acts", model=name)(TURNS)


def dataset_answers():
    """Return the scores of a stored tagger and a stored tracker on the stored dataset."""
    configs = {"context": "universal", "added-head": "sgd-original", "trippy": "multiwoz21-states"}
    flags = ["--data", "dataset", "--json"]
    return {
        name: json.loads(run("evaluate", "--model", name, "--config", config, *flags)[0])
        for name, config in configs.items()
    }


def _json_lines(text):
    return [json.loads(line) for line in text.splitlines()]

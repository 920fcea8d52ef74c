"""The runs of tau-bench and tau2-bench, in which a simulated user talks to an agent with tools."""

import re
from collections.abc import Iterator

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, each, pick, tools_in

ROLES = {"user": USER, "assistant": SYSTEM}
# How the simulator ends a run. No customer says this, and it would give the outcome away.
END_MARK = re.compile(r"###(STOP|TRANSFER|OUT-OF-SCOPE)###")


def has_record(record: Row) -> bool:
    return any(_is_run(run) for run in _runs(record))


def read(export: Export) -> Iterator[Message]:
    """Give every message of every run. A run's fields include its `reward`, `task_id` and `trial`."""
    count = 0
    for record in export.records:
        setting = {
            "domain": pick(record.value, "info.environment_info.domain_name"),
            "model": pick(record.value, "info.agent_info.llm"),
        }
        for position, run in enumerate(_runs(record.value), start=1):
            count += 1
            key = "traj" if "traj" in run else "messages"
            fields = {name: value for name, value in run.items() if name != key}
            fields |= {"reward": pick(run, "reward", "reward_info.reward")}
            fields |= {name: value for name, value in setting.items() if value}
            within = f"run {position}, " * (run is not record.value)
            for number, message in enumerate(each(run, key), start=1):
                place = record.at(f"{within}message {number}")
                yield _message(message, name_of(run.get("id")) or str(count), place, fields)


def _message(message: Row, conversation: str, place: str, fields: Row) -> Message:
    role, tools = ROLES.get(message["role"]), tools_in(message)
    text, left_out = message.get("content") if role else "", ""
    if message["role"] == "system":
        left_out = "system prompt(s)"
    elif tools and USER in (role, message.get("requestor")):
        tools, left_out = (), "" if text else "step(s) that the user took on their own device"
    if role == USER and isinstance(text, str) and END_MARK.search(text):
        text = END_MARK.sub("", text).strip()
        left_out = "" if text else "end mark(s) of the simulator"
    return Message(
        conversation,
        place,
        text,
        role,
        message["role"],
        time=message.get("timestamp"),
        tools=tools,
        fields=fields,
        left_out=left_out,
        source=message,
    )


def _runs(record: Row) -> list[Row]:
    return list(each(record, "simulations")) if "simulations" in record else [record]


def _is_run(run: object) -> bool:
    if not isinstance(run, dict):
        return False
    return run.keys() >= {"task_id", "reward", "traj"} or run.keys() >= {"task_id", "reward_info", "messages"}


TAU = Format("tau-bench", "runs of tau-bench", read, has_record)

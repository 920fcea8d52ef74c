// Draws one entry of a conversation: a turn with its labels, or a call to a tool.
"use strict";

const entries = (() => {
  // `markup.py` gives Markdown as `[tag, attributes, ...children]`, from its own short list of tags.
  const richText = (node) => (typeof node === "string" ? node : element(node[0], node[1], node.slice(2).map(richText)));
  const chip = (text, kind, meaning) => element("span", { class: `chip ${kind}`, title: meaning || null }, text);
  const spelt = (labels) => labels.join(", ") || "no label";

  function chips(entry) {
    const marks = data.marksOf(entry).filter((mark) => mark.label !== undefined);
    return marks.map((mark) => chip(mark.title, mark.isSign ? "sign" : mark.kind, mark.meaning));
  }

  function text(entry, pattern) {
    const made = entry.rich ? richText(entry.rich) : element("div", {}, entry.text);
    return search.highlight(Object.assign(made, { className: entry.rich ? "text rich" : "text", dir: "auto" }), pattern);
  }

  function turn(conversation, at, pattern) {
    const entry = conversation.entries[at];
    const checked = work.turn(conversation, at);
    const differs = entry.labels && String(entry.labels.toSorted()) !== String(data.predicted(entry, "act").sort());
    const labels = element(
      "p",
      { class: "labels" },
      chips(entry),
      differs && chip(`in the log: ${spelt(entry.labels)}`, "given"),
      checked && chip(`your labels: ${spelt([...checked.labels, ...checked.signals])}`, "checked"),
    );
    const who = element("p", { class: "who" }, data.speakerOf(entry).title, entry.time && element("time", {}, entry.time));
    return [who, text(entry, pattern), labels];
  }

  function toolCall(entry, pattern) {
    const part = (name, value) => value && [element("dt", {}, name), element("dd", {}, element("pre", {}, value))];
    const name = search.highlight(element("code", {}, entry.tool), pattern);
    const error = entry.failed && entry.result && element("span", { class: "error" }, entry.result);
    return element(
      "details",
      {},
      element("summary", {}, "Calls ", name, " ", chips(entry), error && search.highlight(error, pattern)),
      element("dl", {}, part("Given", entry.arguments || "Nothing"), part("Answered", entry.result ?? "Not in the log")),
    );
  }

  function draw(conversation, at, pattern = null) {
    const entry = conversation.entries[at];
    if (data.isTool(entry)) return element("li", { class: "entry tool" }, toolCall(entry, pattern));
    return element("li", { class: `entry turn ${data.speakerOf(entry).side}` }, turn(conversation, at, pattern));
  }

  function slotLine({ slot, value, score, setAt }, kind, jumpTo) {
    const sure = score !== null && element("span", { class: "sure", title: "The tracker's confidence" }, `(${data.chance(score)})`);
    const title = `Go to the turn that set ${slot}`;
    const source = !kind && button("", () => jumpTo(setAt), { class: "source", title, "aria-label": title, tabindex: -1 });
    return element("li", { class: kind }, element("bdi", {}, slot), ": ", element("bdi", {}, value), sure && [" ", sure], source);
  }

  /** Return, for each entry that changes the tracked state, the slots so far with its changes marked. */
  function states(conversation, start, end, jumpTo) {
    const state = new Map();
    return conversation.entries.slice(0, end).map(({ changes = [] }, at) => {
      const cleared = new Set(changes.filter(([, value]) => value === null).map(([slot]) => slot));
      for (const [slot, value, score] of changes) {
        state.set(slot, { slot, value: value ?? state.get(slot).value, score, setAt: at });
      }
      const line = (own) => slotLine(own, own.setAt === at && (cleared.has(own.slot) ? "cleared" : "changed"), jumpTo);
      const isDrawn = changes.length > 0 && at >= start;
      const drawn = isDrawn && element("ul", { class: "state", "aria-label": "State" }, [...state.values()].map(line));
      cleared.forEach((slot) => state.delete(slot));
      return drawn;
    });
  }

  return { draw, states };
})();

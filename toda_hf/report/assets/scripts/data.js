// The page's data, which `payload.py` describes, and the ways to look things up in it.
"use strict";

const data = (() => {
  const payload = JSON.parse(byId("data").textContent);
  const markNumbers = new Map(payload.marks.map((mark, at) => [mark.key, at]));
  const conversations = new Map(payload.conversations.map((one) => [one.id, one]));

  return {
    ...payload,
    markNumber: (key) => markNumbers.get(key),
    mark: (key) => payload.marks[markNumbers.get(key)],
    conversation: (id) => conversations.get(id),
    marksOf: (entry) => entry.marks.map((at) => payload.marks[at]),
    /** A model's probability in words that claim no certainty. */
    chance: (share) => (share >= payload.maxRisk ? `${percent(payload.maxRisk)}+` : percent(share)),
    isTool: (entry) => entry.speaker === undefined,
    speakerOf: (entry) => payload.speakers[entry.speaker],
    /** The labels that the model gave a turn, of the kind `act` or `signal`. */
    predicted: (entry, kind) =>
      data
        .marksOf(entry)
        .filter((mark) => mark.kind === kind && mark.label !== undefined)
        .map((mark) => mark.label),
  };
})();

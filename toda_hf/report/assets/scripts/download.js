// Writes conversations as a CSV file for `toda train --data`. A guess that nobody checked is no label.
"use strict";

const download = (() => {
  const FORMULA = new RegExp(`^(?:${data.formula})`);

  function cell(value = "") {
    const text = FORMULA.test(value) ? `'${value}` : value; // so that a spreadsheet runs nothing
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  // An empty cell is "not labelled", and `[]` is "has no label".
  function labelsCell(labels) {
    if (!labels) return "";
    const arePlain = labels.length > 0 && labels.every((label) => /^\w([\w .-]*\w)?$/.test(label));
    return arePlain ? labels.join("|") : JSON.stringify(labels);
  }

  function row(conversation, entry, at, doubtful) {
    const shared = { dialogue_id: conversation.id, outcome: work.outcome(conversation) };
    if (data.isTool(entry)) {
      const { tool, result, failed } = entry;
      return { ...shared, speaker: "tool", text: result ?? "", tool, arguments: entry.arguments, failed: String(Boolean(failed)) };
    }
    const checked = work.turn(conversation, at);
    return {
      ...shared,
      speaker: data.speakerOf(entry).name,
      text: entry.text,
      labels: labelsCell(checked?.labels ?? entry.labels),
      signals: labelsCell(checked?.signals),
      predicted: labelsCell(data.predicted(entry, "act")),
      predicted_signals: labelsCell(data.predicted(entry, "signal")),
      least_certain: doubtful.has(entry) ? "yes" : "",
    };
  }

  /** Save these conversations whole, since a model reads each turn after those before it. */
  function save(conversations, name) {
    const doubtful = new Set(data.doubts.turns.map(([one, at]) => data.conversations[one].entries[at]));
    const rows = [...new Set(conversations)].flatMap((one) => one.entries.map((entry, at) => row(one, entry, at, doubtful)));
    const hasSignals = data.speakers.some((speaker) => speaker.signals.length);
    const columns = [
      ...["dialogue_id", "speaker", "text", "labels"],
      ...(hasSignals ? ["signals"] : []),
      "outcome",
      ...(rows.some((own) => own.tool) ? ["tool", "arguments", "failed"] : []),
      "predicted",
      ...(hasSignals ? ["predicted_signals"] : []),
      "least_certain",
    ];
    const lines = [columns, ...rows.map((own) => columns.map((column) => cell(own[column])))];
    // The mark at the start tells Excel that the file is UTF-8.
    const file = new Blob(["\ufeff", lines.map((cells) => `${cells.join(",")}\r\n`).join("")], { type: "text/csv" });
    element("a", { href: URL.createObjectURL(file), download: name }).click();
  }

  return { save };
})();

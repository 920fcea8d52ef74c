// The labelling view: one turn or outcome at a time, the least certain first, or the one that a link names.
"use strict";

const labelling = (() => {
  const CONTEXT_ENTRIES = 6;
  const ENDING_ENTRIES = 200;
  const item = ([one, at = null, label, score]) => ({ conversation: data.conversations[one], at, label, score });
  const queues = { turns: data.doubts.turns.map(item), outcomes: data.doubts.outcomes.map((one) => item([one])) };
  const positions = {};
  let [task, current, isLinked] = ["turns", null, false];

  const answerOf = ({ conversation, at }) => (at === null ? work.outcome(conversation) : work.turn(conversation, at));

  function nextUnchecked(from) {
    const found = queues[task].findIndex((one, at) => at >= from && !answerOf(one));
    return found < 0 ? queues[task].length : found;
  }

  // The model's labels, then those that the reader has added.
  function choices(known, added, chosen) {
    const own = [...new Set(added)].filter((name) => !known.some((choice) => choice.name === name));
    const all = [...known, ...own.map((name) => ({ name, kind: "act" }))];
    return all.map((choice) => ({ ...choice, isChosen: chosen.includes(choice.name) }));
  }

  function offerLabels({ conversation, at }) {
    const entry = conversation.entries[at];
    const { acts, signals } = data.speakerOf(entry);
    const { labels, signals: given } = answerOf(current) ?? {
      labels: entry.labels ?? data.predicted(entry, "act"),
      signals: data.predicted(entry, "signal"),
    };
    const added = work.all().flatMap(({ answer }) => answer.labels ?? []);
    const ofOthers = data.speakers.flatMap((speaker) => speaker.acts.map(({ name }) => name));
    const own = [...labels, ...added.filter((name) => !ofOthers.includes(name))];
    chooser.offer(choices([...signals, ...acts], own, [...labels, ...given]), data.isSingleLabel);
  }

  function offerOutcomes({ conversation }) {
    const added = work.all().flatMap(({ at, answer }) => (at === null ? [answer] : []));
    chooser.offer(choices(data.outcomes, added, [answerOf(current) ?? conversation.outcome]), true);
  }

  function drawContext({ conversation, at, label, score }) {
    const end = at === null ? conversation.entries.length : at + 1;
    const start = Math.max(end - (at === null ? ENDING_ENTRIES : CONTEXT_ENTRIES + 1), 0);
    const drawn = Array.from({ length: end - start }, (_, offset) => entries.draw(conversation, start + offset));
    if (at !== null) drawn.at(-1).classList.add("asked");
    byId("context").firstElementChild.replaceChildren(...drawn);
    byId("question").textContent = at === null ? "How did this conversation end?" : "What does the last turn do?";
    byId("doubt").textContent = label ? `Most in doubt: ${label}, at ${percent(score)}.` : "";
    Object.assign(byId("whole"), { href: address.href({ view: "conversations", open: conversation.id }) });
  }

  function drawProgress() {
    const answers = work.all();
    const outcomes = answers.filter(({ at }) => at === null).length;
    const tally = `${counted(answers.length - outcomes, "turn")} and ${counted(outcomes, "outcome")} checked`;
    byId("progress").textContent = tally;
    byId("download").disabled = !answers.length;
    byId("position").textContent = isLinked ? "" : `${number(positions[task] + 1)} of ${number(queues[task].length)}`;
    byId("previous").hidden = isLinked || !positions[task];
    byId("skip").textContent = isLinked ? "Cancel" : "Skip";
    byId("save").textContent = isLinked ? "Save" : "Save and go on";
  }

  function draw() {
    if (!isLinked) current = queues[task][positions[task]];
    byId("labeller").hidden = !current;
    byId("finished").hidden = Boolean(current);
    drawProgress();
    if (!current) return byId("download").focus();
    byId("uncheck").hidden = !answerOf(current);
    drawContext(current);
    (current.at === null ? offerOutcomes : offerLabels)(current);
    byId("context").scrollTop = byId("context").scrollHeight;
    // On a touch screen, the focus would bring up a keyboard over the choices.
    if (matchMedia("(pointer: fine)").matches) byId("label-box").focus({ preventScroll: true });
  }

  function moveTo(position) {
    if (isLinked) return address.back({ view: "conversations", open: current.conversation.id });
    positions[task] = Math.max(position, 0);
    draw();
    byId("labeller").scrollIntoView({ block: "nearest" });
  }

  function save(event) {
    event.preventDefault();
    const names = (isWanted) => chooser.chosen().filter(({ kind }) => isWanted(kind)).map(({ name }) => name);
    const labels = names((kind) => kind !== "signal");
    const signals = names((kind) => kind === "signal");
    if (!labels.length && (current.at === null || data.isSingleLabel)) return byId("label-box").focus();
    work.set(current.conversation, current.at, current.at === null ? labels[0] : { labels, signals });
    moveTo(nextUnchecked(positions[task] + 1));
  }

  function show(state) {
    task = state.task === "outcomes" ? "outcomes" : "turns";
    positions[task] ??= nextUnchecked(0);
    const conversation = data.conversation(state.open);
    const at = task === "outcomes" ? null : Number(state.turn);
    isLinked = Boolean(conversation) && (at === null || conversation.entries[at]?.speaker !== undefined);
    if (isLinked) current = { conversation, at };
    for (const link of document.querySelectorAll("[data-task]")) link.ariaCurrent = link.dataset.task === task ? "true" : null;
    draw();
  }

  byId("answer").onsubmit = save;
  byId("answer").onkeydown = (event) => {
    const step = { PageDown: 1, PageUp: -1, Escape: isLinked ? 1 : 0 }[event.key];
    if (!step) return;
    event.preventDefault();
    moveTo(positions[task] + step);
  };
  byId("skip").onclick = () => moveTo(positions[task] + 1);
  byId("previous").onclick = () => moveTo(positions[task] - 1);
  byId("again").onclick = () => moveTo(nextUnchecked(0) % queues[task].length || 0);
  byId("uncheck").onclick = () => {
    work.set(current.conversation, current.at, undefined);
    draw();
  };
  const conversationsOf = (items) => items.map(({ conversation }) => conversation);
  byId("download").onclick = () => download.save(conversationsOf(work.all()), "labelled.csv");
  byId("download-queue").onclick = () => download.save(conversationsOf([...queues.turns, ...work.all()]), "to-label.csv");

  return { show };
})();

// The open conversation: how it ended and why, its entries, and the jumps between those worth reading.
"use strict";

const transcript = (() => {
  const PAGE_ENTRIES = 500; // a log without ids can be one conversation of any length
  const [pane, scroller, shown] = ["transcript", "transcript-body", "entries"].map(byId);
  let [conversation, query, stops, current] = [null, null, [], -1];

  const isSign = (entry) => data.marksOf(entry).some((mark) => mark.isSign);
  const correction = (changes) => address.href({ view: "label", open: conversation.id, ...changes });

  function facts() {
    const fact = (name, ...value) => element("div", {}, element("dt", {}, name), element("dd", {}, ...value));
    const chances = (conversation.chances ?? [])
      .map((chance, at) => [chance, data.outcomes[at].title.toLowerCase()])
      .sort((a, b) => b[0] - a[0])
      .filter(([chance]) => chance >= 0.05)
      .map(([chance, title], at) => `${data.chance(chance)} ${at ? title : "likely"}`);
    const checked = work.outcome(conversation);
    const outcome = [
      conversation.outcome && [outcomeBadge(conversation.outcome), element("span", { class: "faint" }, ` · ${chances.join(", ")} `)],
      checked && element("span", { class: "chip checked" }, `your outcome: ${checked}`),
      element("a", { href: correction({ task: "outcomes" }) }, conversation.outcome ? "Change" : "Give one"),
    ];
    const fields = data.fields.map((name, at) => [name, conversation.fields[at]]);
    const { reason, started, lasted, firstReply } = conversation;
    const times = [["First reply after", firstReply], ["Lasted", lasted]].map(([name, seconds]) => [name, seconds && duration(seconds)]);
    const others = [["Reason", reason], ["Started", started], ...times, ...fields];
    return [fact("Outcome", ...outcome), ...others.filter(([, value]) => value).map((pair) => fact(...pair))];
  }

  function glossary() {
    const marks = [...new Set(conversation.entries.flatMap(data.marksOf))].filter((mark) => mark.meaning);
    const meanings = [...new Map(marks.map((mark) => [mark.title, mark.meaning]))].sort(([a], [b]) => a.localeCompare(b));
    return meanings.flatMap(([label, meaning]) => [element("dt", {}, label), element("dd", {}, meaning)]);
  }

  function drawEntry(at, state) {
    const entry = conversation.entries[at];
    const made = entries.draw(conversation, at, query.pattern);
    made.dataset.at = at;
    made.classList.toggle("match", query.isMatch(entry));
    if (data.isTool(entry)) return made;
    if (at === conversation.evidence) {
      made.classList.add("deciding");
      made.querySelector(".who").append(element("b", {}, "Deciding turn"));
    }
    if (data.speakerOf(entry).acts.length) {
      const link = element("a", { class: "correct", href: correction({ turn: at }), tabindex: -1 }, "Relabel");
      made.querySelector(".who").append(link);
    }
    if (state) made.append(state);
    return made;
  }

  function drawPage(position) {
    const start = position - (position % PAGE_ENTRIES);
    const end = Math.min(start + PAGE_ENTRIES, conversation.entries.length);
    const states = entries.states(conversation, start, end, jumpTo);
    shown.replaceChildren(...Array.from({ length: end - start }, (_, at) => drawEntry(start + at, states[start + at])));
    arrows.setStop(shown);
    Object.assign(byId("earlier"), { hidden: !start, onclick: () => jumpTo(start - 1) });
    Object.assign(byId("later"), { hidden: end === conversation.entries.length, onclick: () => jumpTo(end) });
  }

  function jumpTo(at) {
    const find = () => shown.querySelector(`[data-at="${at}"]`);
    if (!find()) drawPage(at);
    (find().querySelector("summary") ?? find()).focus({ preventScroll: true });
    find().scrollIntoView({ block: find().offsetHeight < scroller.clientHeight ? "center" : "start" });
    setCurrent(at);
  }

  function setCurrent(at) {
    current = at;
    const noun = stops.some((stop) => !isSign(conversation.entries[stop])) ? "marked turn" : "sign";
    const place = stops.includes(at) ? `${stops.indexOf(at) + 1} of ` : "";
    byId("stops").textContent = place + counted(stops.length, noun);
  }

  function step(direction) {
    const next = direction > 0 ? stops.find((at) => at > current) : stops.findLast((at) => at < current);
    if (stops.length) jumpTo(next ?? stops.at(direction > 0 ? 0 : -1));
  }

  function show(one, newQuery, place) {
    const isSame = one === conversation && !place;
    [conversation, query] = [one, newQuery];
    if (!one) return;
    stops = [...one.entries.keys()].filter((at) => isSign(one.entries[at]) || query.isMatch(one.entries[at]));
    byId("transcript-title").textContent = one.id;
    byId("facts").replaceChildren(...facts());
    byId("glossary").lastElementChild.replaceChildren(...glossary());
    byId("glossary").hidden = !byId("glossary").querySelector("dt");
    byId("jumps").hidden = !stops.length;
    byId("deciding").hidden = !(one.evidence in one.entries);
    byId("cut").hidden = !one.isCut;
    drawPage(isSame ? Math.max(current, 0) : 0);
    if (isSame) return;
    setCurrent(-1);
    scroller.scrollTop = 0;
    const first = place?.entry in one.entries ? place.entry : one.entries.findIndex(query.isMatch);
    if (first >= 0) jumpTo(first);
    else shown.querySelector("[tabindex='0']").focus({ preventScroll: true });
  }

  function close() {
    const { id } = conversation;
    address.go({ open: null });
    list.focus(id);
  }

  const openNeighbour = (step) => list.neighbour(step) && address.go({ open: list.neighbour(step).id });
  const keys = {
    j: () => openNeighbour(1),
    k: () => openNeighbour(-1),
    n: () => step(1),
    p: () => step(-1),
    d: () => byId("deciding").hidden || jumpTo(conversation.evidence),
    Escape: close,
  };
  pane.onkeydown = (event) => {
    if (hasModifier(event)) return;
    if (event.key === "Enter" && event.target.matches(".turn")) {
      event.preventDefault();
      event.target.querySelector(".correct")?.click();
    }
    keys[event.key]?.();
  };
  shown.addEventListener("focusin", ({ target }) => setCurrent(Number(target.closest(".entry").dataset.at)));
  byId("next-stop").onclick = keys.n;
  byId("previous-stop").onclick = keys.p;
  byId("deciding").onclick = keys.d;
  byId("close").onclick = close;

  return { show, place: () => ({ entry: conversation && current > 0 ? current : null }) };
})();

// The ranked list of conversations and the transcript beside it. Users' text only ever becomes text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const viewer = (() => {
  const PAGE_ROWS = 50;
  const PAGE_TURNS = 500;
  const [SPEAKER, TEXT, ACTS, SIGNS, LABELS] = [0, 1, 2, 3, 4];
  const filters = ["search", "act", "sign", "outcome"].map(byId);
  const [search, act, sign, outcome] = filters;
  const trouble = (conversation) => conversation.signs.reduce((sum, count) => sum + count);
  const failed = (conversation) => conversation.outcome === "failure";
  const ranked = [...data.conversations].sort((a, b) => trouble(b) - trouble(a) || failed(b) - failed(a));
  let found = [];
  let pair = null; // a band of a flow picture, once one is clicked

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
  }

  const actsOf = (acts) => (acts.length ? acts : [data.noAct]);
  const speakerOf = (turn) => data.speakers[turn[SPEAKER]];

  function turnTest(conversation) {
    const words = search.value.trim().toLowerCase();
    const [speaker, wanted] = act.value ? JSON.parse(act.value) : [];
    const isNamed = conversation.id.toLowerCase().includes(words);
    return (turn) =>
      (isNamed || turn[TEXT].toLowerCase().includes(words)) &&
      (!act.value || (speakerOf(turn) === speaker && actsOf(turn[ACTS]).includes(wanted))) &&
      (!sign.value || turn[SIGNS].includes(sign.value));
  }

  // The turns that make up the pair. As in the picture, several in a row from one speaker count as one.
  function turnsInPair(conversation) {
    const runs = [];
    for (const turn of conversation.turns) {
      if (runs.at(-1)?.[0][SPEAKER] !== turn[SPEAKER]) runs.push([]);
      runs.at(-1).push(turn);
    }
    const fits = (run, [speaker, wanted]) =>
      run && speakerOf(run[0]) === speaker && actsOf(run.flatMap((turn) => turn[ACTS])).includes(wanted);
    return runs.flatMap((run, at) => (fits(run, pair[0]) && fits(runs[at + 1], pair[1]) ? [...run, ...runs[at + 1]] : []));
  }

  const matches = (conversation) =>
    (pair ? turnsInPair(conversation) : conversation.turns).filter(turnTest(conversation));

  function filter() {
    found = ranked.filter((one) => (!outcome.value || one.outcome === outcome.value) && matches(one).length);
    const count = `${found.length.toLocaleString("en")} of ${ranked.length.toLocaleString("en")}`;
    byId("found").textContent = pair ? `${count} have ${pair[0].join(" ")}, then ${pair[1].join(" ")}` : count;
    byId("ranking").replaceChildren();
    byId("transcript").replaceChildren();
    addRows();
    byId("ranking").firstChild?.click();
  }

  function addRows() {
    const ranking = byId("ranking");
    for (const conversation of found.slice(ranking.children.length, ranking.children.length + PAGE_ROWS)) {
      const numbers = [conversation.turns.length, ...conversation.signs].map((n) => element("td", "n", n || ""));
      const row = element("tr", "", element("td", "", element("button", "link", conversation.id)), ...numbers);
      if (!outcome.hidden) row.append(element("td", conversation.outcome.split(" ")[0], conversation.outcome));
      row.onclick = () => {
        const isFiltered = pair || search.value.trim() || act.value || sign.value;
        const marked = isFiltered ? matches(conversation) : [];
        show(conversation, marked.length < conversation.turns.length ? marked : []);
        row.className = "open";
      };
      ranking.append(row);
    }
    byId("more").hidden = ranking.children.length === found.length;
  }

  function bubble(turn, isMarked) {
    const isMistagged = turn[LABELS] && String(turn[LABELS].toSorted()) !== String(turn[ACTS].toSorted());
    const tags = element(
      "div",
      "tags",
      speakerOf(turn),
      ...turn[ACTS].map((name) => element("span", "act", name)),
      ...turn[SIGNS].map((name) => element("span", "sign", name)),
      isMistagged ? element("span", "", `labelled ${actsOf(turn[LABELS]).join(", ")}`) : "",
    );
    const kind = `turn${turn[SPEAKER] ? " right" : ""}${isMarked ? " match" : ""}`;
    return element("div", kind, element("div", "text", turn[TEXT]), tags);
  }

  // For each turn that changes the state: every slot so far, with the changed ones marked.
  function statesOf(conversation) {
    const state = new Map();
    return conversation.changes.map((pairs) => {
      const changed = new Map(pairs);
      pairs.forEach(([slot, value]) => value === null || state.set(slot, value));
      const rows = pairs.length ? [...state].map(([slot, value]) => [slot, value, changed.get(slot)]) : [];
      pairs.forEach(([slot, value]) => value === null && state.delete(slot));
      return rows;
    });
  }

  function withState(turnBubble, rows) {
    const kind = (change) => (change === undefined ? "" : change === null ? "cleared" : "changed");
    const lines = rows.map(([slot, value, change]) => element("div", kind(change), `${slot}: `, element("b", "", value)));
    return element("div", "tracked", turnBubble, element("div", "state", ...lines));
  }

  // A log without ids can be one conversation of any length, so a transcript has pages too.
  function show(conversation, marked, start) {
    const { turns } = conversation;
    const pane = byId("transcript");
    const markedSet = new Set(marked);
    if (start === undefined) {
      const first = Math.max(turns.indexOf(marked[0]), 0);
      start = first - (first % PAGE_TURNS);
      document.querySelector("#ranking .open")?.classList.remove("open");
    }
    const jump = (name, to) => Object.assign(element("button", "", name), { onclick: () => show(conversation, marked, to) });
    const states = conversation.changes && statesOf(conversation);
    const row = (turn, at) => {
      const made = bubble(turn, markedSet.has(turn));
      return states ? withState(made, states[start + at]) : made;
    };
    pane.replaceChildren(
      element("h3", "", conversation.id),
      start ? jump("Earlier turns", start - PAGE_TURNS) : "",
      ...turns.slice(start, start + PAGE_TURNS).map(row),
      start + PAGE_TURNS < turns.length ? jump("Later turns", start + PAGE_TURNS) : "",
    );
    pane.scrollTop = (pane.querySelector(".match")?.offsetTop ?? 0) - 90;
  }

  function only(actValue, newPair) {
    filters.forEach((control) => (control.value = ""));
    [act.value, pair] = [actValue, newPair];
    filter();
    byId("viewer").scrollIntoView({ block: "nearest" });
  }

  function download() {
    const link = element("a", "");
    link.href = URL.createObjectURL(new Blob([data.labellingFile], { type: "text/csv" }));
    link.download = "to-label.csv";
    link.click();
  }

  for (const [speaker, counts] of data.counts) {
    act.append(...counts.map(([name]) => new Option(`${speaker}: ${name}`, JSON.stringify([speaker, name]))));
  }
  filters.forEach((control) => control.addEventListener("input", filter));
  byId("clear").onclick = () => only("", null);
  byId("more").onclick = addRows;
  byId("download")?.addEventListener("click", download);
  for (const link of document.querySelectorAll("[data-conversation]")) {
    link.onclick = () => {
      const conversation = data.conversations[link.dataset.conversation];
      show(conversation, [conversation.turns[link.dataset.turn]]);
      byId("viewer").scrollIntoView();
    };
  }
  filter();

  return {
    showAct: (speaker, name) => only(JSON.stringify([speaker, name]), null),
    showPair: (first, second) => only("", [first, second]),
  };
})();

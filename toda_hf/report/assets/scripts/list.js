// The list of conversations, a page of rows at a time.
"use strict";

function outcomeBadge(name) {
  const outcome = data.outcomes.find((own) => own.name === name);
  return element("span", { class: `ending ${name}`, title: outcome.meaning }, outcome.title);
}

const list = (() => {
  const PAGE_ROWS = 15; // about a screenful: each letter of a search draws them anew
  const MAX_ROWS_TO_OPEN = 500; // a link to a conversation further down does not draw all the rows above it
  const EXCERPTS = 2;
  const [pane, rows] = [byId("list"), byId("rows")];
  const headers = [...pane.querySelectorAll("th[data-sort]")];
  let listed = null; // the address of what is listed
  let [state, query, found] = [null, null, []];

  function cell(header, one) {
    const column = header.dataset.sort;
    const made = (...children) => element("td", { class: header.className }, ...children);
    const named = (value) => made(value !== "" && element("span", { class: "name" }, `${header.textContent} `), value);
    if (column === "need") return made(...summary(one));
    if (column === "outcome") return made(outcomeBadge(one.outcome));
    if (column === "trouble") {
      const score = data.isReviewed ? `${data.chance(one.trouble)} risk` : counted(one.trouble, "sign");
      return made(element("b", {}, score), " ", one.why && element("span", { class: "why" }, one.why));
    }
    if (column === "turns") return named(number(one.turns));
    if (column === "started") return made(one.started ?? "");
    return named(one.fields[data.fields.indexOf(column.slice("field:".length))] ?? "");
  }

  function summary(one) {
    const link = element("a", { href: address.href({ ...state, open: one.id }), tabindex: -1, dir: "auto" }, one.need);
    const matches = query.quoted(one);
    const excerpt = (entry) => element("p", { class: "excerpt", dir: "auto" }, search.excerpt(entry, query.pattern));
    const excerpts = matches.slice(0, EXCERPTS).map((entry) => search.highlight(excerpt(entry), query.pattern));
    const more = matches.length > EXCERPTS && element("p", { class: "about" }, `and ${number(matches.length - EXCERPTS)} more`);
    const reason = one.reason ? `${one.reason} · ` : "";
    const about = element("p", { class: "about" }, reason, element("span", { class: "id" }, one.id));
    return [link, about, ...excerpts, more];
  }

  function addRows(total = rows.children.length + PAGE_ROWS) {
    for (const one of found.slice(rows.children.length, total)) {
      rows.append(element("tr", { "data-id": one.id }, headers.map((header) => cell(header, one))));
    }
    byId("more").hidden = rows.children.length === found.length;
  }

  function describe() {
    const all = data.conversations.length;
    const count = found.length === all ? counted(all, "conversation") : `${number(found.length)} of ${counted(all, "conversation")}`;
    const sampled = data.total > all ? ` in this page (a sample of the log's ${number(data.total)})` : "";
    const times = query.times(found);
    byId("found").textContent = count + sampled + (times ? `, ${counted(times, "time")} in all` : "");
    byId("nothing").hidden = found.length > 0;
    pane.querySelector("table").hidden = !found.length;
    const sort = state.sort ?? "-trouble";
    for (const header of headers) {
      header.ariaSort = { [header.dataset.sort]: "ascending", [`-${header.dataset.sort}`]: "descending" }[sort] ?? null;
    }
  }

  const rowOf = (id) => [...rows.children].find((row) => row.dataset.id === id);

  function show(newState, newQuery, place) {
    [state, query] = [newState, newQuery];
    const wanted = address.href({ ...state, open: null, turn: null });
    if (wanted !== listed) {
      [listed, found] = [wanted, query.conversations()];
      rows.replaceChildren();
      addRows();
      arrows.setStop(rows);
      describe();
      pane.scrollTop = 0;
      scrollTo(0, 0); // on a narrow screen, it is the page that scrolls
    }
    const openAt = state.open ? found.findIndex(({ id }) => id === state.open) : -1;
    addRows(Math.max(place?.rows ?? 0, openAt < MAX_ROWS_TO_OPEN ? openAt + 1 : 0));
    rows.querySelector("[aria-current]")?.removeAttribute("aria-current");
    rowOf(state.open)?.setAttribute("aria-current", "true");
    if (place) pane.scrollTop = place.list;
    else if (state.open && getComputedStyle(pane).overflowY === "auto") rowOf(state.open)?.scrollIntoView({ block: "nearest" });
  }

  for (const header of headers) {
    header.querySelector("button").onclick = () => {
      const isDescending = header.ariaSort ? header.ariaSort === "ascending" : "largestFirst" in header.dataset;
      address.go({ sort: (isDescending ? "-" : "") + header.dataset.sort });
    };
  }
  rows.onclick = ({ target }) => {
    if (!target.closest("a") && getSelection().isCollapsed) target.closest("tr").querySelector("a").click();
  };
  rows.addEventListener("focusin", ({ target }) => rows.lastChild.contains(target) && addRows());
  new IntersectionObserver((changes) => changes.at(-1).isIntersecting && addRows()).observe(byId("more"));
  byId("more").onclick = () => {
    const last = rows.lastChild;
    addRows();
    last.nextSibling.querySelector("a").focus();
  };

  return {
    show,
    place: () => ({ rows: rows.children.length, list: pane.scrollTop }),
    /** Return the conversation this many rows after the open one, if there is one. */
    neighbour: (step) => found[found.findIndex(({ id }) => id === state.open) + step],
    /** Put the focus on this conversation's row, or else on the first. */
    focus: (id) => (rowOf(id) ?? rows.firstChild)?.querySelector("a").focus(),
  };
})();

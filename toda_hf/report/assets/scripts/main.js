// Shows the view that the address names, and puts the reader back where they were.
"use strict";

(() => {
  const views = [...document.querySelectorAll("[data-view]")];
  const title = document.title;
  let shownView = null;

  function showConversations(state, place) {
    const query = makeQuery(state);
    const open = data.conversation(state.open) ?? null;
    byId("missing").hidden = !state.open || Boolean(open);
    byId("transcript").hidden = !open;
    document.body.classList.toggle("is-reading", Boolean(open));
    filters.show(state);
    list.show(state, query, place);
    transcript.show(open, query, place);
  }

  function restoreFocus(view, href) {
    const links = [...view.querySelectorAll("a")];
    links.find((link) => link.getAttribute("href") === href)?.focus({ preventScroll: true });
  }

  function show(state, place) {
    const view = views.find((one) => one.dataset.view === state.view) ?? views[0];
    const name = view.dataset.view;
    const isNew = view !== shownView;
    for (const one of views) one.hidden = one !== view;
    for (const tab of document.querySelectorAll("header nav a")) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
    document.body.className = `on-${name}`;
    document.title = state.open ? `${state.open} · ${title}` : title;
    if (isNew && shownView) view.focus({ preventScroll: true });
    if (isNew) transcript.show(null);
    if (name === "conversations") showConversations(state, place);
    if (name === "conversations" && isNew && shownView && !place && !state.open) list.focus();
    if (name === "label") labelling.show(state);
    if (place && !state.open) restoreFocus(view, place.focus);
    if (place || isNew) scrollTo(0, place?.page ?? 0);
    shownView = view;
  }

  const focusedLink = () => document.activeElement?.getAttribute("href");
  address.start({ show, place: () => ({ page: scrollY, focus: focusedLink(), ...list.place(), ...transcript.place() }) });
  document.documentElement.classList.add("ready");
})();

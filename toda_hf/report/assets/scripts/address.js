// The address holds the page's whole state, so any view can be linked to, reloaded and gone back to.
// It looks like `#conversations?with=outcome:resolved&search=refund&sort=-turns&open=ID`.
"use strict";

const address = (() => {
  const SINGLE = ["search", "sort", "open", "turn", "task"];
  const SCROLL_PAUSE_MS = 200; // browsers limit how often the history may be written
  let page = null;
  let pause = null;

  function read() {
    const [view, ...query] = location.hash.slice(1).split("?");
    const values = new URLSearchParams(query.join("?"));
    const singles = Object.fromEntries(SINGLE.map((name) => [name, values.get(name)]));
    return { view, with: [...new Set(values.getAll("with"))], ...singles };
  }

  function href(state) {
    const values = new URLSearchParams((state.with ?? []).map((key) => ["with", key]));
    for (const name of SINGLE) {
      if ((state[name] ?? "") !== "") values.set(name, state[name]);
    }
    const query = String(values).replaceAll("%3A", ":");
    return `#${state.view}${query && "?"}${query}`;
  }

  function rememberPlace() {
    clearTimeout(pause);
    history.replaceState({ ...history.state, place: page.place() }, "");
  }

  function show() {
    clearTimeout(pause);
    page.show(read(), history.state?.place);
  }

  function visit(target, replace) {
    if (replace || target === location.hash) {
      history.replaceState({ isFollowed: history.state?.isFollowed }, "", target);
    } else {
      rememberPlace();
      history.pushState({ isFollowed: true }, "", target);
    }
    show();
  }

  /** Start following links. `shown` has `show(state, place)`, and `place()`, which says where the reader is. */
  function start(shown) {
    page = shown;
    history.scrollRestoration = "manual";
    addEventListener("popstate", show);
    const onScroll = () => {
      clearTimeout(pause);
      pause = setTimeout(rememberPlace, SCROLL_PAUSE_MS);
    };
    addEventListener("scroll", onScroll, true);
    addEventListener("click", (event) => {
      const link = event.target.closest("a[href^='#']");
      if (!link || hasModifier(event) || event.shiftKey) return;
      event.preventDefault();
      visit(link.getAttribute("href"));
    });
    show();
  }

  return {
    read,
    href,
    start,
    /** Change some of the state. With `replace`, Back skips the state that is left. */
    go: (changes, { replace = false } = {}) => visit(href({ ...read(), ...changes }), replace),
    /** Return to the state before this one or, if this one was opened from outside, go to `fallback`. */
    back: (fallback) => (history.state?.isFollowed ? history.back() : visit(href(fallback), true)),
  };
})();

// The search box, the menus and the chips of the filters in force. They show the address and keep no state.
"use strict";

const filters = (() => {
  const box = byId("search");
  const menus = [...document.querySelectorAll("#filters select")];
  const offered = (menu, key) => [...menu.options].some((option) => option.value === key);
  const change = (changes, options) => address.go({ ...changes, open: null }, options);

  function chip(key, state) {
    const phrase = data.mark(key)?.phrase ?? key;
    const remove = () => {
      change({ with: state.with.filter((other) => other !== key) });
      byId("found").focus();
    };
    return button(phrase, remove, { class: "filter", "aria-label": `Remove the filter ${phrase}` });
  }

  function show(state) {
    if (box.value !== (state.search ?? "")) box.value = state.search ?? "";
    for (const menu of menus) {
      menu.value = menu.dataset.shown = state.with.findLast((key) => offered(menu, key)) ?? "";
    }
    byId("chips").replaceChildren(...state.with.map((key) => chip(key, state)));
    byId("clear").hidden = !state.with.length && !state.search;
  }

  // Typing is one step of the history, not one for each letter.
  box.oninput = () => change({ search: box.value }, { replace: Boolean(address.read().search && box.value) });
  box.onkeydown = (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    list.focus();
  };
  for (const menu of menus) {
    menu.onchange = () => {
      const others = address.read().with.filter((key) => key !== menu.dataset.shown);
      change({ with: menu.value ? [...others, menu.value] : others });
    };
  }
  byId("clear").onclick = () => {
    change({ with: [], search: null });
    byId("found").focus();
  };

  return { show };
})();

// A chart, a list or a transcript is one stop for the Tab key, and the arrow keys move within it.
// Such a group has `data-arrows`, which is a selector for its items.
"use strict";

const arrows = (() => {
  const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
  const itemsOf = (group) => [...group.querySelectorAll(group.dataset.arrows)];
  const isShown = (item) => item.getClientRects().length > 0;

  function groupOf(item) {
    const group = item.closest?.("[data-arrows]");
    return group && item.matches(group.dataset.arrows) ? group : null;
  }

  /** Make this item, or else the first, the one that the Tab key reaches. */
  function setStop(group, stop) {
    itemsOf(group).forEach((item, at) => (item.tabIndex = (stop ? item === stop : at === 0) ? 0 : -1));
  }

  // Up and down a table keep to the column.
  function inNextRow(item, ahead) {
    const rowOf = (other) => other.closest("tr");
    const row = ahead.map(rowOf).find((other) => other !== rowOf(item));
    const distance = (other) => Math.abs(other.getBoundingClientRect().left - item.getBoundingClientRect().left);
    return ahead.filter((other) => rowOf(other) === row).sort((a, b) => distance(a) - distance(b))[0];
  }

  function destination(item, items, key) {
    if (key === "Home") return items[0];
    if (key === "End") return items.at(-1);
    const at = items.indexOf(item);
    const ahead = STEPS[key] > 0 ? items.slice(at + 1) : items.slice(0, at).reverse();
    const isVertical = key === "ArrowUp" || key === "ArrowDown";
    return isVertical && item.closest("tr") ? inNextRow(item, ahead) : ahead[0];
  }

  addEventListener("keydown", (event) => {
    const group = groupOf(event.target);
    if (!group || hasModifier(event) || !(event.key in STEPS || ["Home", "End"].includes(event.key))) return;
    event.preventDefault();
    destination(event.target, itemsOf(group).filter(isShown), event.key)?.focus();
  });
  addEventListener("focusin", ({ target }) => groupOf(target) && setStop(groupOf(target), target));
  document.querySelectorAll("[data-arrows]").forEach((group) => setStop(group));

  return { setStop };
})();

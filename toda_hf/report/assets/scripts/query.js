// Which conversations a state of the page asks for, and in what order.
"use strict";

/** Each filter must hold somewhere in a conversation, but they need not hold in the same turn. */
function makeQuery(state) {
  const pattern = search.patternOf(state.search);
  const marks = state.with.map(data.markNumber);
  const isHit = (entry) => pattern !== null && pattern.test(search.textOf(entry));
  const isMarked = (entry) => marks.some((mark) => entry.marks.includes(mark));
  const has = (one, mark) => one.marks.includes(mark) || one.entries.some((entry) => entry.marks.includes(mark));
  // An id is found only whole, or a search for a number would be swamped by ids.
  const id = state.search?.trim().toLowerCase();
  const isFound = (one) => !pattern || one.id.toLowerCase() === id || one.entries.some(isHit);

  function sortValue(column) {
    if (column.startsWith("field:")) {
      const at = data.fields.indexOf(column.slice("field:".length));
      return (one) => one.fields[at];
    }
    return (one) => (column === "need" ? `${one.reason ?? ""} ${one.need}` : one[column]);
  }

  // Ties keep the order of the data, which is the most troubled first. Empty cells come last either way.
  function sorted(found) {
    if (!state.sort) return found;
    const direction = state.sort.startsWith("-") ? -1 : 1;
    const valueOf = sortValue(state.sort.replace(/^-/, ""));
    const isEmpty = (one) => (valueOf(one) ?? "") === "";
    const filled = found.filter((one) => !isEmpty(one));
    const areNumbers = filled.every((one) => Number.isFinite(Number(valueOf(one))));
    const compare = areNumbers ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    return filled.sort((a, b) => direction * compare(valueOf(a), valueOf(b))).concat(found.filter(isEmpty));
  }

  return {
    pattern,
    /** Whether this entry is one that the search or a filter asks for. */
    isMatch: (entry) => isMarked(entry) || isHit(entry),
    /** The entries that a row quotes: the search's hits or, without a search, those that a filter asks for. */
    quoted: (one) => one.entries.filter(pattern ? isHit : isMarked),
    /** How many entries a lone filter asks for. A chart may count these, where the list counts conversations. */
    times: (found) => (marks.length === 1 && !pattern ? found.reduce((sum, one) => sum + one.entries.filter(isMarked).length, 0) : 0),
    conversations: () =>
      sorted(data.conversations.filter((one) => marks.every((mark) => has(one, mark)) && isFound(one))),
  };
}

// What the reader has checked. It is kept in this browser, under a digest of the log, and holds no text.
"use strict";

const work = (() => {
  const STORE = `toda-labels-${data.digest}`;
  let checked = new Map();
  let isKept = true;

  // A browser may refuse storage to a file. The work then lasts until the page closes, and the page says so.
  function withStorage(action) {
    try {
      if (isKept) action();
    } catch {
      isKept = false;
      byId("not-kept").hidden = false;
    }
  }

  const load = () => withStorage(() => (checked = new Map(JSON.parse(localStorage.getItem(STORE)) ?? [])));
  const keyOf = (conversation, at) => `${at ?? "outcome"} ${conversation.id}`;

  /** Keep the answer for a turn or, if `at` is null, for the outcome. An undefined answer takes it back. */
  function set(conversation, at, answer) {
    load(); // another tab may have added to it
    if (answer === undefined) checked.delete(keyOf(conversation, at));
    else checked.set(keyOf(conversation, at), answer);
    withStorage(() => localStorage.setItem(STORE, JSON.stringify([...checked])));
  }

  /** Return every answer that belongs to a conversation in this page. */
  function all() {
    const answers = [...checked].map(([key, answer]) => {
      const [, at, id] = key.match(/^(\S+) (.*)$/s);
      return { conversation: data.conversation(id), at: at === "outcome" ? null : Number(at), answer };
    });
    return answers.filter(({ conversation }) => conversation);
  }

  load();
  addEventListener("storage", load);

  return {
    set,
    all,
    turn: (conversation, at) => checked.get(keyOf(conversation, at)),
    outcome: (conversation) => checked.get(keyOf(conversation, null)),
  };
})();

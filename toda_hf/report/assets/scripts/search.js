// Finds and highlights a phrase, whatever its letter case, its spacing, its width and its kind of quotation mark.
"use strict";

const search = (() => {
  const BEFORE_HIT = 40; // characters of an excerpt
  const EXCERPT = 200;
  const TO_FULL_WIDTH = 0xfee0; // Chinese and Japanese keyboards have wide letters and digits too

  /** Return the pattern for what was typed, or null if that is nothing. */
  function patternOf(typed) {
    if (!typed?.trim()) return null;
    const spelling = (form) =>
      typed
        .trim()
        .normalize(form)
        .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
        .replace(/[a-z\d]/gi, (plain) => `[${plain}${String.fromCharCode(plain.charCodeAt(0) + TO_FULL_WIDTH)}]`)
        .replace(/['‘’ʼ´]/g, "['‘’ʼ´]")
        .replace(/["“”„]/g, '["“”„]')
        .replace(/\s+/g, "\\s+");
    return new RegExp([...new Set(["NFC", "NFD", "NFKC"].map(spelling))].join("|"), "iu");
  }

  const wordsOf = (node) => (typeof node === "string" ? node : node.slice(2).map(wordsOf).join(""));

  /** Return what a reader sees of an entry without unfolding it. */
  function textOf(entry) {
    if (data.isTool(entry)) return entry.failed ? `${entry.tool} ${entry.result ?? ""}` : entry.tool;
    return entry.rich ? (entry.seen ??= wordsOf(entry.rich)) : entry.text;
  }

  /** Return where to start quoting: at a word or, in a script without spaces, a few characters before the hit. */
  function startBefore(text, hit) {
    const before = text.slice(hit - BEFORE_HIT, hit);
    if (before.includes(" ")) return hit - BEFORE_HIT + before.indexOf(" ") + 1;
    return hit - [...before].slice(-BEFORE_HIT / 4).join("").length;
  }

  function excerpt(entry, pattern) {
    const text = textOf(entry);
    const hit = pattern ? text.search(pattern) : 0;
    const start = hit > BEFORE_HIT ? startBefore(text, hit) : 0;
    return (start ? "…" : "") + text.slice(start, start + EXCERPT);
  }

  /** Wrap each hit in a `mark`. A hit may run across elements, as from plain words into bold ones. */
  function highlight(root, pattern) {
    if (!pattern) return root;
    const hits = [...root.textContent.matchAll(new RegExp(pattern, "giu"))];
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    let offset = 0;
    for (const node of nodes) {
      const [text, pieces] = [node.data, new DocumentFragment()];
      let done = 0;
      for (const hit of hits) {
        const start = Math.max(hit.index - offset, 0);
        const end = Math.min(hit.index + hit[0].length - offset, text.length);
        if (start >= end || !text.slice(start, end).trim()) continue;
        pieces.append(text.slice(done, start), element("mark", {}, text.slice(start, end)));
        done = end;
      }
      if (done) node.replaceWith(pieces, text.slice(done));
      offset += text.length;
    }
    return root;
  }

  return { patternOf, textOf, excerpt, highlight };
})();

// A trend's point and a flow's band have no room for words, so the caption spells out the one in hand.
"use strict";

for (const figure of document.querySelectorAll("figure:has(.readout)")) {
  const spell = ({ target }) => {
    const part = target.closest("a[aria-label]");
    if (part) figure.querySelector(".readout").textContent = part.getAttribute("aria-label");
  };
  figure.addEventListener("pointerover", spell);
  figure.addEventListener("focusin", spell);
}

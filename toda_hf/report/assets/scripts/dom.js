// Helpers that build the page. A log's text only ever becomes a text node or the value of an attribute.
"use strict";

const byId = (id) => document.getElementById(id);

/** Make an element. A child or an attribute that is false, null or undefined is left out. */
function element(tag, attributes = {}, ...children) {
  const isGiven = (value) => value !== false && value !== null && value !== undefined;
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (isGiven(value)) made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(isGiven));
  return made;
}

function button(text, onclick, attributes = {}) {
  return Object.assign(element("button", { type: "button", ...attributes }, text), { onclick });
}

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;

/** Spell a length of time in the largest unit that it has two of. */
function duration(seconds) {
  const units = [["day", 86400], ["hour", 3600], ["minute", 60]];
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ["second", 1];
  return counted(Math.round(seconds / size), unit);
}

const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

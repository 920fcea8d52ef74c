// The form that picks labels: type a few letters and press Enter, or tick boxes. A new name adds a label.
"use strict";

const chooser = (() => {
  const [box, shown, adder] = ["label-box", "choices", "add-label"].map(byId);
  let [choices, isSingle] = [[], false];

  const typed = () => box.value.trim().replace(/\s+/g, " ");
  const folded = (text) => text.toLowerCase();

  // The best match comes first: the whole name, then its start, then any part of it.
  function matches() {
    const wanted = folded(typed());
    const rank = ({ name }) => [folded(name) === wanted, folded(name).startsWith(wanted), true].indexOf(true);
    return choices.filter(({ name }) => folded(name).includes(wanted)).sort((a, b) => rank(a) - rank(b));
  }

  function drawChoice(choice) {
    const input = element("input", { type: "checkbox", value: choice.name });
    choice.input = Object.assign(input, { checked: choice.isChosen, onchange: () => toggle(choice) });
    const meaning = choice.meaning && element("span", {}, choice.meaning);
    return element("label", { class: "choice" }, input, element("b", {}, choice.name), meaning);
  }

  function draw() {
    const found = matches();
    shown.replaceChildren(...found.map(drawChoice));
    shown.classList.toggle("is-filtered", Boolean(typed()));
    shown.scrollTop = 0;
    arrows.setStop(shown);
    adder.hidden = !typed() || found.some(({ name }) => folded(name) === folded(typed()));
    adder.textContent = `Add “${typed()}” as a new label`;
    drawChosen();
  }

  function drawChosen() {
    const chips = chosen().map(({ name }) => element("span", { class: "chip checked" }, name));
    byId("chosen").replaceChildren(...(chips.length ? chips : ["No label"]));
  }

  function toggle(choice) {
    const isRival = ({ kind }) => isSingle && kind !== "signal";
    const isChosen = isRival(choice) || !choice.isChosen;
    if (isRival(choice)) choices.filter(isRival).forEach((other) => (other.isChosen = false));
    choice.isChosen = isChosen;
    choices.forEach(({ input, isChosen: checked }) => input && Object.assign(input, { checked }));
    drawChosen();
  }

  function take(choice) {
    if (!choices.includes(choice)) choices.unshift(choice);
    toggle(choice);
    box.value = "";
    draw();
    box.focus();
  }

  const chosen = () => choices.filter((choice) => choice.isChosen);
  const newChoice = () => ({ name: typed(), kind: "act" });

  box.oninput = draw;
  box.onkeydown = (event) => {
    if (event.key === "ArrowDown") {
      event.preventDefault();
      shown.querySelector("input")?.focus();
    } else if (event.key === "Enter" && typed() && !event.isComposing) {
      event.preventDefault(); // with nothing typed, Enter submits the form
      take(event.shiftKey && !adder.hidden ? newChoice() : (matches()[0] ?? newChoice()));
    }
  };
  adder.onclick = () => take(newChoice());

  /** Offer these choices, each `{name, meaning, kind, isChosen}`, with the chosen ones first. */
  function offer(offered, single) {
    [choices, isSingle] = [offered.toSorted((a, b) => b.isChosen - a.isChosen), single];
    box.value = "";
    draw();
  }

  return { offer, chosen };
})();

// Sending corrections, one at a time, and taking them back. The page shows only what the server has written.

const CONFLICT = 409;
const NEEDS_AN_ANSWER = 428;

/** A mention's place. Unlike the mention, it outlasts a change to its document. */
const placeOf = ({ doc, start, end }) => ({ number: doc.number, start, end });
const mentionAt = (place) =>
  viewer.docs[place?.number]?.mentions.find(({ start, end }) => start === place.start && end === place.end);
const quoted = (mention) => `“${mention.text.slice(0, 60)}”`;

/** This tab's own changes, so that Undo never takes back another's. They outlast a reload. */
const steps = JSON.parse(sessionStorage.getItem("steps")) ?? { done: [], undone: [] };
const waiting = [];

const undoButton = button("Undo", () => reverse("undo"), { disabled: true });
const redoButton = button("Redo", () => reverse("redo"), { disabled: true });

function showSteps() {
  sessionStorage.setItem("steps", JSON.stringify(steps));
  for (const [control, last] of [
    [undoButton, steps.done.at(-1)],
    [redoButton, steps.undone.at(-1)],
  ]) {
    if (!last && control === document.activeElement) nextButton.focus(); // a disabled button drops the focus
    Object.assign(control, { disabled: !last, title: last ? `${control.textContent}: ${last.label}` : "" });
  }
}

/** Take in the server's documents, and show the mention at `place`. */
function adopt(state, place = viewer.chosen && placeOf(viewer.chosen), isWhole = false) {
  const hadFocus = byId("panel").contains(document.activeElement);
  const docs = isWhole ? [] : [...viewer.docs];
  for (const [number, record] of Object.entries(state.documents))
    docs[number] = new Doc(record, Number(number), record, viewer.docs[number]);
  viewer.docs = docs;
  fillQueue();
  viewer.show(docs, place?.number ?? viewer.doc?.number ?? documentInAddress(), mentionAt(place));
  byId("panel").scrollTop = 0;
  if (hadFocus) (byId("confirm") ?? nextButton).focus({ preventScroll: true });
}

async function load() {
  const state = await ask(addressOf("documents"));
  for (const stack of ["done", "undone"]) steps[stack] = steps[stack].filter(({ id }) => state.changes.includes(id));
  adopt(state, undefined, true);
  showSteps();
}

/** Each task waits for those before it, since it must name the versions that they leave. It returns what to say. */
async function inTurn(task, key) {
  if (key && waiting.at(-1)?.key === key) return; // a double click
  if (waiting.push({ task, key }) > 1) return;
  say("Saving…");
  let message;
  try {
    for (; waiting.length; waiting.shift()) message = await waiting[0].task();
    say(message);
  } catch (error) {
    const explained = await explanationOf(error);
    const dropped = waiting.splice(0).length - 1;
    say(dropped ? `${explained} Not sent: ${counted(dropped, "later change")}.` : explained, true);
  }
  showSteps();
}

async function explanationOf(error) {
  if (error.isOurs) return `Not saved. ${error.message}`;
  if (!error.status) return "The server did not answer, so the change may or may not be saved. Start it again to see.";
  const isReloaded = error.status === CONFLICT && (await load().then(() => true, () => false));
  return `${error.outcome ?? "Not saved."} ${error.message}${isReloaded ? " The page now shows the latest." : ""}`;
}

function indexAt(place) {
  const mention = mentionAt(place);
  if (!mention) throw Object.assign(new Error("An earlier change has removed that mention."), { isOurs: true });
  return mention.index;
}

/**
 * `selections` are lists of mentions, each of one chain. `beside` is a mention of another, `onQuestion` is called if
 * the server asks back, and the other options go to the server.
 */
function correct(action, label, selections, { beside, added, onQuestion, ...details } = {}) {
  const places = selections.map((mentions) => mentions.map(placeOf));
  const place = added ?? placeOf(viewer.chosen);
  const besidePlace = beside && placeOf(beside);
  async function send() {
    const targets = places.map((own) => {
      const { number, record } = viewer.docs[own[0]?.number ?? place.number];
      return { document: number, version: record.version, mentions: own.map(indexAt) };
    });
    const body = { action, targets, beside: besidePlace && indexAt(besidePlace), ...details };
    const state = await ask(addressOf("corrections"), body).catch((error) => {
      if (error.status === NEEDS_AN_ANSWER) onQuestion();
      throw error;
    });
    steps.done.push({ id: state.change, label, place });
    steps.undone = [];
    adopt(state, added);
    return besidePlace ? `Saved: ${label}. That chain’s link: ${nameOf(mentionAt(besidePlace))}.` : `Saved: ${label}.`;
  }
  return inTurn(send, JSON.stringify([action, places, besidePlace, details]));
}

/** A step that can no longer be reversed is dropped, so that it does not block the earlier ones. */
function reverse(route) {
  const [from, to, verb] = route === "undo" ? ["done", "undone", "undone"] : ["undone", "done", "redone"];
  return inTurn(async () => {
    const step = steps[from].at(-1);
    if (!step) return `Nothing to ${route}.`;
    const state = await ask(addressOf(route), { change: step.id }).catch((error) => {
      if (error.status === CONFLICT) steps[from].pop();
      throw Object.assign(error, { outcome: `Not ${verb}: ${step.label}.` });
    });
    steps[to].push(steps[from].pop());
    adopt(state, step.place);
    return `${route === "undo" ? "Undone" : "Redone"}: ${step.label}.`;
  });
}

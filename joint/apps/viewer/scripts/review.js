// A review: the page only asks for a change, and shows what the server has written.

let changes = [];
let isSaving = false;
let queue = [];

const undoButton = button("Undo", undo, { disabled: true });
const addButton = button("Add mention", addMention, { disabled: true, title: "Select words in the text first" });
const nextButton = button("Next to check", nextToCheck, { className: "main" });

const uncheckedChains = () =>
  viewer.docs.flatMap(({ chains }) => chains.filter(({ mentions }) => !mentions.some(({ confirmed }) => confirmed)));

/** Links, names and near misses, the least sure first. */
function leastSure() {
  const isWorthALook = ({ link, mentions }) =>
    mentions.some(({ entity, kind }) => entity || kind === "name") || link.candidates?.[0]?.score >= 0.1;
  return uncheckedChains()
    .filter(isWorthALook)
    .sort((a, b) => (a.link.score ?? 0) - (b.link.score ?? 0));
}

const spokesman = ({ mentions }) => mentions.find(({ kind }) => kind === "name") ?? mentions[0];

function nextToCheck() {
  if (!queue.length) return say("Every link and name has been checked.");
  viewer.choose(spokesman(queue[(queue.indexOf(viewer.chosen?.group) + 1) % queue.length]));
  byId("confirm").focus({ preventScroll: true });
}

function queueList() {
  const draw = (chain) => {
    const label = [labelOf(chain), element("span", { className: "quiet" }, ` → ${nameOf(chain.mentions[0])}`)];
    const id = `chain-${chain.mentions[0].doc.number}-${chain.id}`;
    return item(
      label,
      percent(chain.link.score),
      () => viewer.choose(spokesman(chain)),
      chain === viewer.chosen?.group,
      id,
    );
  };
  return section("Least sure first", queue.length, longList(queue, draw, 50, 8));
}

/** Take in the server's documents, and keep the reader's place. */
function adopt(state, place = viewer.chosen) {
  const docs = state.isWhole ? [] : [...viewer.docs];
  for (const [number, record] of Object.entries(state.documents))
    docs[number] = new Doc(record, Number(number), viewer.docs[number]);
  viewer.docs = docs;
  queue = leastSure();
  const mention = docs[place?.doc.number]?.mentions.find(
    ({ start, end }) => start === place.start && end === place.end,
  );
  viewer.show(docs, viewer.doc?.number ?? documentInAddress(), mention);
  byId("panel").scrollTop = 0;
  undoButton.title = changes.length ? `Undo: ${changes.at(-1).label}` : "";
}

function setSaving(state) {
  const hadFocus = document.activeElement === undoButton;
  isSaving = state;
  undoButton.ariaDisabled = isSaving || null; // `disabled` would drop the focus
  undoButton.disabled = !changes.length;
  if (hadFocus && undoButton.disabled) nextButton.focus();
}

async function load() {
  const state = await ask("documents");
  changes = state.changes;
  adopt({ ...state, isWhole: true });
  setSaving(isSaving);
}

/** One at a time, since each must name the version that the last one left. */
async function send(route, body, onSaved) {
  if (isSaving) return;
  setSaving(true);
  say("Saving…");
  try {
    onSaved(await ask(route, body));
  } catch (error) {
    const isReloaded =
      error.status === 409 &&
      (await load().then(
        () => true,
        () => false,
      ));
    say(`Not saved. ${error.message}${isReloaded ? " The page now shows the latest." : ""}`, true);
  }
  setSaving(false);
}

/** `selections` are lists of mentions, each of one chain. */
function correct(action, label, selections, details = {}, place = viewer.chosen) {
  const targets = selections.map((mentions) => {
    const { number, record } = mentions[0]?.doc ?? viewer.doc;
    return { document: number, version: record.version, mentions: mentions.map(({ index }) => index) };
  });
  return send("corrections", { action, label, targets, ...details }, (state) => {
    changes.push(state.changes.at(-1));
    adopt(state, place);
    say(`Saved: ${label}.`);
  });
}

function undo() {
  const change = changes.at(-1);
  if (!change) return;
  send("undo", { change: change.id }, (state) => {
    changes.pop();
    adopt(state);
    say(`Undone: ${change.label}.`);
  });
}

function addMention() {
  const { doc, view } = viewer;
  const [from, to] = view.selectedSpan();
  const words = doc.slice(from, to);
  const start = to - codePoints(words.trimStart());
  const place = { doc, start, end: start + codePoints(words.trim()), text: words.trim() };
  correct("add", `added ${quoted(place)}`, [[]], { span: [from, to] }, place);
}

viewer.details = (mention) => [linkControls(mention), chainControls(mention), kbSearch(mention), entityForm(mention)];
viewer.extraList = queueList;
viewer.download = () => save(settings.title.replace(/\.(gz|bz2|xz)$/i, ""), "download");
byId("tools").append(nextButton, addButton, undoButton);
addButton.onmousedown = (event) => event.preventDefault(); // which would drop the selection
document.addEventListener("selectionchange", () => (addButton.disabled = !viewer.view?.selectedSpan()));
document.addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.target.matches("input:not([type=checkbox])"))
    undo();
});
document.title = `${settings.title} · joint review`;
say("Loading…");
load().then(
  () => say("Each change is saved at once."),
  (error) => say(error.message, true),
);

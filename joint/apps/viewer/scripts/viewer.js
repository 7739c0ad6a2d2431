// What is shown and what is chosen, and the mouse and keys that change that. Each mode's own script starts it.

const viewer = {
  docs: [],
  doc: null,
  view: null,
  chosen: null,
  entities: new Map(), // the mentions of each, by its id
  folder: "", // the one that all the documents are in
  scope: "all",

  // A review replaces these two.
  details: (mention) => [connectionList(mention), candidateTable(mention), chainList(mention)],
  extraList: () => null,

  show(docs, number = 0, chosen = null) {
    this.docs = docs;
    this.entities = Map.groupBy(docs.flatMap(({ mentions }) => mentions).filter(identityOf), identityOf);
    this.folder = docs.length ? commonFolder(docs.map(({ title }) => title)) : "";
    for (const id of ["reading", "panel", "lists", "search", "download", "legend"]) byId(id).hidden = !docs.length;
    if (docs.length) return chosen ? this.choose(chosen) : this.open(docs[number] ?? docs[0]);
    fill(byId("reading"), []);
    this.doc = this.view = this.chosen = null;
  },

  docsInScope() {
    return this.scope === "all" ? this.docs : [this.doc];
  },

  open(doc) {
    this.turnTo(doc);
    this.choose(null);
  },

  turnTo(doc) {
    if (doc === this.doc) return;
    const isSameText = doc.number === this.doc?.number && doc.record.text === this.doc.record.text;
    this.doc = doc;
    if (isSameText) return this.view.update(doc);
    this.view?.observer.disconnect();
    this.view = new TextView(doc);
    const turn = (label, step) => {
      const next = () => this.docs[doc.number + step];
      return button(label, () => keepingFocus(() => this.open(next())), { id: `turn${step}`, disabled: !next() });
    };
    const turners = this.docs.length > 1 && [turn("Previous document", -1), turn("Next document", 1)];
    fill(byId("reading"), [row(element("h2", { id: "title", className: "grow" }, doc.title), turners), this.view.node]);
    if (this.docs.length === 1) return;
    scrollTo(0, 0);
    if (location.protocol !== "about:") history.replaceState(null, "", `#${doc.number + 1}`);
  },

  choose(mention, takesFocus = false) {
    const isSameChain =
      mention && mention.doc.number === this.chosen?.doc.number && mention.group.id === this.chosen.group.id;
    if (mention) this.turnTo(mention.doc);
    this.view.choose((this.chosen = mention));
    keepingFocus(() => {
      const hint = this.doc.mentions.length ? "Choose a mention to see its chain and its link." : "No mentions.";
      const parts = mention && [summary(mention), stepper(mention), this.details(mention)];
      fill(byId("panel"), parts ?? [quiet(hint)]);
      byId("panel").classList.toggle("idle", !mention);
      if (!isSameChain) byId("panel").scrollTop = 0;
      drawLists();
    });
    if (mention) this.view.reveal(mention, takesFocus);
  },

  close() {
    const { chosen } = viewer;
    viewer.choose(null);
    if (chosen) viewer.view.reveal(chosen, true);
  },

  /** The mentions of its entity in all documents, or else those of its chain. */
  trailOf(mention) {
    return this.entities.get(identityOf(mention)) ?? mention.group.mentions;
  },

  step(direction, takesFocus) {
    const trail = this.trailOf(this.chosen);
    this.choose(trail.at((trail.indexOf(this.chosen) + direction) % trail.length), takesFocus);
  },

  showHit({ doc, start, end }) {
    if (doc !== this.doc) this.open(doc);
    this.view.select(start, end);
  },

  download() {
    const lines = this.docs.map(({ record, line }) => line ?? `${JSON.stringify(record)}\n`);
    save("linked.jsonl", URL.createObjectURL(new Blob(lines, { type: "application/jsonl" })));
  },
};

/** A control that is drawn again keeps the focus. If it is gone, the panel takes it. */
function keepingFocus(redraw) {
  const focused = document.activeElement;
  redraw();
  if (focused.isConnected) return;
  const successor = byId(focused.id);
  (successor && !successor.disabled ? successor : byId("panel")).focus({ preventScroll: true });
}

const documentInAddress = () => Number(location.hash.slice(1)) - 1;
const mentionUnder = ({ target }) => viewer.view?.mentionAt.get(target.closest(".mention"));

byId("reading").onclick = (event) => {
  if (mentionUnder(event) && getSelection().isCollapsed) viewer.choose(mentionUnder(event), true);
};

byId("reading").onkeydown = (event) => {
  const mention = mentionUnder(event);
  if (!mention || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
  const { mentions } = viewer.doc;
  const place = mentions.indexOf(mention);
  const goal = { ArrowRight: place + 1, ArrowLeft: place - 1, Home: 0, End: mentions.length - 1 }[event.key];
  if (goal !== undefined) viewer.view.reveal(mentions[goal] ?? mention, true);
  else if (event.key === "Enter" || event.key === " ") viewer.choose(mention, true);
  else return;
  event.preventDefault();
};

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey);
  const direction = isPlain && !isTyping && { n: 1, p: -1 }[event.key];
  if (event.key === "Escape") {
    const isInSearch = event.target === byId("search") || byId("lists").contains(event.target);
    if (byId("search").value && (isInSearch || !viewer.chosen)) clearSearch();
    else if (viewer.chosen) viewer.close();
  } else if (direction && viewer.chosen) {
    event.preventDefault();
    viewer.step(direction, byId("reading").contains(event.target));
  }
});

// The header wraps to any height, and what takes the focus must not scroll under it.
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.setProperty("--header", `${target.offsetHeight}px`);
}).observe(document.querySelector("header"));
byId("download").onclick = () => viewer.download();
byId("about").textContent = [settings.title, settings.kb && `KB: ${settings.kb}`].filter(Boolean).join(" · ");

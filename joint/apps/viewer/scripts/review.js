// A review: the viewer, with the controls for correcting.

const addButton = button("Add mention", addMention, { disabled: true, title: "Select words in the text first" });

function addMention() {
  const { doc, view } = viewer;
  const [from, to] = view.selectedSpan();
  const words = doc.slice(from, to);
  const start = to - codePoints(words.trimStart());
  const added = placeOf({ doc, start, end: start + codePoints(words.trim()) });
  correct("add", `added ${quoted({ text: words.trim() })}`, [[]], { span: [from, to], added });
}

function onKey(event) {
  // A key that is held down would confirm chain after chain, unseen.
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  if (!(event.ctrlKey || event.metaKey) || event.target.matches("input:not([type=checkbox])")) return;
  const key = event.key.toLowerCase();
  if (key !== "z" && key !== "y") return;
  event.preventDefault();
  if (!event.repeat) reverse(key === "y" || event.shiftKey ? "redo" : "undo");
}

viewer.details = (mention) =>
  [linkControls, chainControls, kbSearch, entityForm, connectionList].map((draw) => draw(mention));
viewer.extraList = queueList;
viewer.download = () => save(settings.title.replace(/\.(gz|bz2|xz)$/i, ""), addressOf("download"));
byId("tools").append(progress, nextButton, addButton, undoButton, redoButton);
addButton.onmousedown = (event) => event.preventDefault(); // which would drop the selection
document.addEventListener("selectionchange", () => (addButton.disabled = !viewer.view?.selectedSpan()));
document.addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());
document.title = `${settings.title} · joint review`;
say("Loading…");
load().then(
  () => say("Each change is saved at once."),
  (error) => say(error.message, true),
);

// The box whose text the server links.

const box = element("textarea", { ariaLabel: "Text to link", placeholder: "Paste a text", rows: 5 });
const submit = element("button", { className: "main" }, "Link");
const cancel = button("Cancel", () => request.abort(), { hidden: true });
const example = button("Try an example", () => {
  box.value = box.value.trim() ? box.value : settings.example; // what has been pasted stays
  link(settings.example);
});
let request = null;

async function link(text) {
  if (request) return;
  viewer.show([]);
  clearSearch();
  const isHtml = /^\s*<[!?a-z]/i.test(text) && /<\/[a-z]\w*\s*>/i.test(text);
  const [length, limit] = [codePoints(text), settings.limits.characters];
  if (!text.trim()) return say("Paste a text first, or try the example.", true);
  if (length > limit && !isHtml) {
    const sizes = `This text has ${counted(length, "character")}, and the server takes ${limit.toLocaleString("en")}.`;
    return say(`${sizes} Split it, or link it with joint predict.`, true);
  }
  setRequest(new AbortController());
  say("Linking…");
  try {
    const doc = Doc.fromLine(await ask("view", { text, is_html: isHtml }, request.signal), 0);
    const { record } = doc;
    viewer.show([Object.assign(doc, { title: "Linked text" })]);
    const linked = doc.mentions.filter(({ entity }) => entity).length;
    if (settings.languages.includes(record.language))
      say(`Found ${counted(doc.mentions.length, "mention")}, of which ${linked} have a link.`);
    else say(`This text is in ${languageName(record.language)}, which the model does not know. Expect mistakes.`, true);
  } catch (error) {
    say(request.signal.aborted ? "Cancelled." : error.message, !request.signal.aborted);
  }
  setRequest(null);
}

function languageName(code) {
  return new Intl.DisplayNames("en", { type: "language" }).of(code);
}

function setRequest(controller) {
  const hadFocus = [submit, example, cancel].includes(document.activeElement);
  request = controller;
  submit.disabled = example.disabled = Boolean(request);
  cancel.hidden = !request;
  if (hadFocus) (request ? cancel : submit).focus();
}

const form = element("form", {}, box, row(submit, example, cancel));
form.onsubmit = (event) => {
  event.preventDefault();
  link(box.value);
};
box.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) link(box.value);
};
document.querySelector("main").prepend(form);
box.focus();

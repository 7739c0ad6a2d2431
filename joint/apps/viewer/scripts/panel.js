// What the panel says of the chosen mention.

function entityLink(link) {
  const isWebAddress = /^https?:\/\//i.test(link?.url ?? "");
  const url = isWebAddress
    ? link.url
    : link?.wikidata && `https://www.wikidata.org/wiki/${encodeURIComponent(link.wikidata)}`;
  return link?.entity && url
    ? element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, nameOf(link))
    : nameOf(link);
}

/** Its chain's link, unless it has one of its own. */
const linkOf = (mention) => (mention.entity === mention.group.link.entity ? mention.group.link : mention);
const candidatesOf = ({ group: { link } }) =>
  [link, ...(link.candidates ?? [])].filter((candidate) => candidate.entity);

function verdict(mention) {
  const link = linkOf(mention);
  const [best, second] = candidatesOf(mention);
  if (mention.group.mentions.some(({ confirmed }) => confirmed)) return "Confirmed by a person.";
  if (link.entity) return percent(link.score) && `The model is ${percent(link.score)} sure of this link.`;
  if (typeof link.score !== "number") return "";
  if (!best || best.score <= link.score)
    return `The model is ${percent(link.score)} sure that the KB has nothing to link it to.`;
  const cause = second?.score > best.score / 2.5 ? `too close to ${nameOf(second)}` : "not sure enough for a link";
  return `${nameOf(best)} leads with ${percent(best.score)}, which is ${cause}. The chance that none fits is ${percent(link.score)}.`;
}

/** The default KB has no sentences, only words in alphabetical order. */
function descriptionOf({ description }) {
  const words = description.split(" ");
  const areKeywords = words.length > 3 && words.every((word, at) => !at || words[at - 1] < word);
  if (!areKeywords || /[^\p{Ll}\p{Lo}\d ]/u.test(description)) return element("p", {}, description);
  return quiet(`Keywords in the KB: ${words.join(", ")}`);
}

/** How sure the model is that a pronoun or a description is in its chain, and what it follows there. */
function antecedent(mention) {
  const earlier = mention.group.mentions.filter(({ end }) => end <= mention.start);
  if (mention.kind === "name" || mention.group.mentions.length === 1) return null;
  const isChecked = mention.confirmed || mention.placed;
  const sureness = !isChecked && percent(mention.chain_score);
  const [previous, name] = [earlier.at(-1), earlier.findLast(({ kind }) => kind === "name")];
  const jump = (to, id) => button(`“${to.text.slice(0, 60)}”`, () => viewer.choose(to), { className: "inline", id });
  return element(
    "p",
    { id: "antecedent" },
    sureness && `It is ${sureness} sure that “${mention.text.slice(0, 60)}” belongs in this chain. `,
    previous ? ["It follows ", jump(previous, "follows")] : "It comes first in the chain",
    name && name !== previous && [", and before that ", jump(name, "named")],
    ".",
  );
}

function summary(mention) {
  const link = linkOf(mention);
  const page = mention.doc.pageOf(mention);
  const identity = !link.entity && mention.identity;
  const title = identity ? identity.name : entityLink(link);
  const own = identity && (identity.in_kb ? `${identity.id}, by its name` : `${identity.id}, not in the KB`);
  const facts = [link.entity ?? (own || labelOf(mention.group)), typeOf(mention), page && `page ${page}`];
  const close = button("Close", viewer.close, { id: "close" });
  return [
    row(element("h2", { className: "grow" }, title), close),
    quiet(facts.filter(Boolean).join(" · ")),
    link.description && descriptionOf(link),
    element("p", {}, verdict(mention)),
    antecedent(mention),
  ];
}

function stepper(mention) {
  const trail = viewer.trailOf(mention);
  const disabled = trail.length === 1;
  return row(
    button("Previous", () => viewer.step(-1), { id: "previous", disabled }),
    button("Next", () => viewer.step(1), { id: "next", disabled }),
    aside(`${trail.indexOf(mention) + 1} of ${counted(trail.length, "mention")}`),
  );
}

function candidateTable(mention) {
  const { mentions } = mention.doc.record;
  const isExplained = mention.doc.record.chains.some((chain) => chain.found_by?.length);
  const finders = ({ found_by: indices = [] }) =>
    [...new Set(indices.map((index) => mentions[index]?.text))].join(", ") || (isExplained && "other words nearby");
  const about = "Each was found in the KB by the words in the last column, and then weighed for the whole chain.";
  const rows = candidatesOf(mention).map((each) => [entityLink(each), percent(each.score), finders(each)]);
  return rows.length > 0 && [heading("Candidates"), quiet(about), table(["Entity", "Chance", "Found by"], rows)];
}

/** `control` may put something before each. */
function chainList(mention, control = () => null) {
  const { mentions } = mention.group;
  const remark = (each) =>
    (each.entity !== mention.entity && ` → ${nameOf(each)}`) ||
    (each.alone &&
      each.alone.entity !== each.entity &&
      ` (without the chain, this would be ${nameOf(each.alone)}, ${percent(each.alone.score)})`);
  const draw = (each) => {
    const words = element("span", {}, inContext(each), aside(remark(each)));
    return [control(each), item(words, "", () => viewer.choose(each), each === mention, `mention-${each.index}`)];
  };
  const list = longList(mentions, draw, 50, 20, `chain ${mention.doc.number} ${mention.group.id}`);
  return [heading(`Its chain: ${counted(mentions.length, "mention")}`), list];
}

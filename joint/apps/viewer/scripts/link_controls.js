// The controls that settle a link, here and wherever its name comes again.

const PLAUSIBLE = 0.1;

function linkButton(mention, link, label = "Choose", properties = { ariaLabel: `Choose ${nameOf(link)}` }) {
  return button(label, () => linkTo(mention, link), properties);
}

function linkTo(mention, link, others = []) {
  const label = link?.entity
    ? `${quoted(mention)} is ${nameOf(link).slice(0, 100)}`
    : `${quoted(mention)} has no entity`;
  const targets = (others.length ? others : [mention]).map((each) => [each]);
  return correct("link", others.length ? `${label}, in ${counted(others.length, "other place")}` : label, targets, {
    entity: link?.entity ?? null,
  });
}

function linkControls(mention) {
  const isSettled = mention.group.mentions.every(({ confirmed, entity }) => confirmed && entity === mention.entity);
  const first = { id: "confirm", className: "main" }; // it keeps the focus, so Enter confirms and then goes on
  const unconfirm = () => correct("unconfirm", `${quoted(mention)} is unchecked`, [[mention]]);
  const rivals = candidatesOf(mention).filter(({ entity }) => entity !== mention.entity);
  const described = (link) => [entityLink(link), aside(idOf(link))];
  return [
    row(
      isSettled
        ? [button("Next to check", nextToCheck, first), button("Unconfirm", unconfirm)]
        : linkButton(mention, mention, mention.entity ? "Confirm" : "Confirm: no entity", first),
      mention.entity && linkButton(mention, null, "No entity", {}),
    ),
    isSettled && offer(mention),
    rivals.length > 0 && [
      heading("Runners-up"),
      table(
        ["Entity", "Chance", "Link"],
        rivals.map((link) => [described(link), link.score > 0 && percent(link.score), linkButton(mention, link)]),
      ),
    ],
  ];
}

/** It tells namesakes apart. */
const idOf = (link) => (link.entity && link.name && link.name !== link.entity ? ` (${link.entity})` : "");
const spelling = (text) => folded(text).replace(/^the\s|['’]s$|[^\p{L}\p{N}]+/gu, "");

/** The same link for each chain that has one of this chain's names, and is unchecked or confirmed as no entity. */
function offer(mention) {
  const isName = (each) => each.kind === "name" || (each === mention && each.kind !== "pronoun");
  const names = new Set(mention.group.mentions.filter(isName).map(({ text }) => spelling(text)));
  const isOpen = (chain) => !isConfirmed(chain) || (mention.entity && !chain.mentions[0].entity);
  const alike = viewer.docs
    .flatMap(({ chains }) => chains.filter(isOpen))
    .flatMap(({ mentions }) => mentions.find((each) => each.kind !== "pronoun" && names.has(spelling(each.text))) ?? []);
  if (!alike.length) return null;
  const boxes = new Map();
  const draw = (each) => {
    boxes.set(each, element("input", { type: "checkbox", checked: !mayBeAnother(each, mention, names) }));
    const facts = aside(` ${factsOf(each).join("; ")}`);
    return element("label", {}, boxes.get(each), " ", inContext(each), facts);
  };
  const apply = () => {
    const ticked = [...boxes.keys()].filter((each) => boxes.get(each).checked); // only what has been shown
    return ticked.length ? linkTo(mention, mention, ticked) : say("Tick at least one.", true);
  };
  const title = heading(`The same name in ${counted(alike.length, "other place")}`);
  return element(
    "div",
    { className: "offer" },
    title,
    longList(alike, draw, 100, 20),
    row(button("Apply to the ticked ones", apply)),
  );
}

/** A person has said so, another entity fits, or its chain has a name that the settled one lacks. */
function mayBeAnother(other, settled, names) {
  const hasRival = candidatesOf(other).some(
    ({ entity, score }) => entity !== settled.entity && (entity === other.entity || score >= PLAUSIBLE),
  );
  const known = [...names, spelling(settled.name ?? "")];
  const isKnown = ({ text }) => known.some((name) => name.includes(spelling(text)));
  return other.confirmed || hasRival || !other.group.mentions.filter(({ kind }) => kind === "name").every(isKnown);
}

function factsOf(mention) {
  const label = labelOf(mention.group);
  return [
    mention.doc.title,
    label !== mention.text && `also “${label.slice(0, 60)}”`,
    `${mention.confirmed ? "confirmed" : "now"}: ${nameOf(mention)}${idOf(mention)}`,
    linkOf(mention).description?.slice(0, 80),
  ].filter(Boolean);
}

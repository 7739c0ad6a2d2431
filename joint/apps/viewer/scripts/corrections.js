// The panel's controls in a review.

const MOST_CHAINS = 500;
const SEARCH_DELAY = 200;

const quoted = (mention) => `“${mention.text.slice(0, 60)}”`;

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
  const isConfirmed = mention.group.mentions.every(({ confirmed, entity }) => confirmed && entity === mention.entity);
  const first = { id: "confirm", className: "main" }; // it keeps the focus, so Enter confirms and then goes on
  const unconfirm = () => correct("unconfirm", `${quoted(mention)} is unchecked`, [[mention]]);
  const rivals = candidatesOf(mention).filter(({ entity }) => entity !== mention.entity);
  const described = (link) => [
    entityLink(link),
    element("span", { className: "quiet" }, link.name !== link.entity && ` ${link.entity}`),
  ];
  return [
    row(
      isConfirmed
        ? [button("Next to check", nextToCheck, first), button("Unconfirm", unconfirm)]
        : linkButton(mention, mention, mention.entity ? "Confirm" : "Confirm: no entity", first),
      mention.entity && linkButton(mention, null, "No entity", {}),
    ),
    isConfirmed && offer(mention),
    rivals.length > 0 && [
      heading("Runners-up"),
      table(
        ["Entity", "Chance", "Link"],
        rivals.map((link) => [described(link), link.score > 0 && percent(link.score), linkButton(mention, link)]),
      ),
    ],
  ];
}

/** The same link for each unchecked chain that has one of this chain's names. */
function offer(mention) {
  const isName = (each) => each.kind === "name" || (each === mention && each.kind !== "pronoun");
  const spelling = ({ text }) => folded(text).replace(/^the\s|['’]s$|[^\p{L}\p{N}]+/gu, "");
  const names = new Set(mention.group.mentions.filter(isName).map(spelling));
  const alike = uncheckedChains().flatMap(
    ({ mentions }) => mentions.find((each) => each.kind !== "pronoun" && names.has(spelling(each))) ?? [],
  );
  if (!alike.length) return null;
  const boxes = new Map();
  const draw = (each) => {
    boxes.set(each, element("input", { type: "checkbox", checked: true }));
    const now = element("span", { className: "quiet" }, ` ${each.doc.title}; now: ${nameOf(each)}`);
    return element("label", {}, boxes.get(each), " ", inContext(each), now);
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

function kbSearch(mention) {
  const results = element("div", { ariaLive: "polite" });
  const query = element("input", {
    type: "search",
    className: "grow",
    ariaLabel: "Search the KB",
    value: labelOf(mention.group),
  });
  async function search() {
    const asked = query.value.trim();
    const found = asked
      ? await ask(`entities?query=${encodeURIComponent(asked)}`).catch((error) => say(error.message, true))
      : [];
    if (!found || asked !== query.value.trim()) return;
    const draw = (link) => [
      element("div", { className: "grow" }, link.name, quiet(`${link.entity} ${link.description.slice(0, 140)}`)),
      linkButton(mention, link),
    ];
    fill(results, [longList(found, draw, found.length)]);
  }
  let timer;
  query.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, SEARCH_DELAY);
  };
  const form = element(
    "form",
    { className: "row", onsubmit: withoutReload(search) },
    query,
    element("button", {}, "Search"),
  );
  return [heading("Search the KB"), form, results];
}

function entityForm(mention) {
  const fields = { name: labelOf(mention.group).replace(/^the /, ""), description: "", id: "" };
  const titles = { name: "Name", description: "Description", id: "Id (if empty, one is made)" };
  const draw = (field) => {
    const input = element("input", {
      value: fields[field],
      required: field === "name",
      oninput: () => (fields[field] = input.value),
    });
    return element("label", { className: "field" }, titles[field], input);
  };
  const create = () => correct("create", `${quoted(mention)} is a new entity`, [[mention]], { new: fields });
  const form = element(
    "form",
    { onsubmit: withoutReload(create) },
    Object.keys(fields).map(draw),
    row(element("button", {}, "Create and link")),
  );
  return element("details", {}, element("summary", {}, "Create an entity"), form);
}

function chainControls(mention) {
  const { doc, group } = mention;
  const ticked = new Set([mention]);
  const box = (each) => {
    const onchange = ({ target }) => (target.checked ? ticked.add(each) : ticked.delete(each));
    return element("input", {
      type: "checkbox",
      checked: ticked.has(each),
      ariaLabel: `Tick ${quoted(each)}`,
      onchange,
    });
  };
  const distance = (chain) =>
    chain.mentions.reduce((least, { start }) => Math.min(least, Math.abs(start - mention.start)), Infinity);
  const rank = new Map(doc.chains.map((chain) => [chain, distance(chain) - 1e9 * doc.colours.has(chain.id)]));
  const others = doc.chains
    .filter((chain) => chain !== group)
    .sort((a, b) => rank.get(a) - rank.get(b))
    .slice(0, MOST_CHAINS);
  const option = (chain) => {
    const link = chain.mentions[0].entity ? ` → ${nameOf(chain.mentions[0])}` : "";
    return new Option(`${labelOf(chain).slice(0, 50)}${link} (${chain.mentions.length})`);
  };
  const target = element(
    "select",
    { className: "grow", ariaLabel: "Another chain" },
    new Option("Another chain…"),
    others.map(option),
  );

  function act(action, verb, mentions) {
    const other = others[target.selectedIndex - 1];
    if (!mentions.length) return say("Tick at least one mention.", true);
    if (action === "move" && !other) return say("Choose the other chain first.", true);
    const label = `${verb} ${mentions.length > 1 ? counted(mentions.length, "mention") : quoted(mentions[0])}`;
    return correct(action, label, [mentions], action === "move" ? { beside: other.mentions[0].index } : {});
  }
  const split = button("Split off", () => act("split", "split off", [...ticked]), {
    disabled: group.mentions.length === 1,
  });
  const move = button("Move there", () => act("move", "moved", [...ticked]));
  return [
    chainList(mention, box),
    row(
      "The ticked:",
      split,
      button("Remove", () => act("remove", "removed", [...ticked])),
    ),
    others.length > 0 && [
      row(target),
      row(
        "The ticked:",
        move,
        "All:",
        button("Merge", () => act("move", "merged", group.mentions)),
      ),
    ],
  ];
}

function withoutReload(action) {
  return (event) => {
    event.preventDefault();
    action();
  };
}

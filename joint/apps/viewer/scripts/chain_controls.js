// The controls that mend a chain.

const MOST_CHAINS = 500;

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

  const question = element("div", {});
  target.onchange = () => fill(question, []);

  function act(action, verb, mentions, details = {}) {
    if (!mentions.length) return say("Tick at least one mention.", true);
    const label = `${verb} ${mentions.length > 1 ? counted(mentions.length, "mention") : quoted(mentions[0])}`;
    return correct(action, label, [mentions], details);
  }
  function join(action, verb, mentions, keep) {
    const beside = others[target.selectedIndex - 1]?.mentions[0];
    if (!beside) return say("Choose the other chain first.", true);
    const choice = (link, whose) =>
      button(`Keep ${nameOf(link)}${idOf(link)}`, () => join(action, verb, mentions, whose));
    const onQuestion = () => {
      fill(question, [row(choice(mention, "own"), choice(beside, "other"))]);
      target.focus(); // not a choice, which Enter would then make unseen
    };
    return act(action, verb, mentions, { beside, keep, onQuestion });
  }
  const split = button("Split off", () => act("split", "split off", [...ticked]), {
    disabled: group.mentions.length === 1,
  });
  const remove = button("Remove", () => act("remove", "removed", [...ticked]));
  const move = button("Move there", () => join("move", "moved", [...ticked]));
  const merge = button("Merge", () => join("merge", "merged", group.mentions));
  return [
    chainList(mention, box),
    row("The ticked:", split, remove),
    others.length > 0 && [row(target), row("The ticked:", move, "All:", merge), question],
  ];
}

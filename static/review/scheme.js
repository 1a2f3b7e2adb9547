// The project's labels: what kind of question they make, and finding one by a few letters.

const MOST_MATCHES = 8;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[\s_\-/]+/g, " ");

export class Scheme {
  constructor({ labels, groups, merged, keywords, reasons, version }) {
    Object.assign(this, { merged, keywords, reasons, version });
    const all = labels.map(([id, name, groupId, description]) => {
      const group = groups[groupId];
      const searched = [folded(name), folded(`${group.name} ${name}`), folded(description)];
      return { id, name, group, description, searched };
    });
    const order = new Intl.Collator(undefined, { numeric: true }).compare;
    all.sort((a, b) => order(a.group.name, b.group.name) || order(a.name, b.name));
    this.labels = new Map(all.map((label) => [label.id, label]));
    this.groups = [...new Set(all.map((label) => label.group))];
    this.isBinary = all.length === 1;
  }

  /** Today's ids: a merged label reads as its heir, and a retired one as nothing. */
  current(ids) {
    return [...new Set([...ids].map((id) => this.merged[id] ?? id))].filter((id) => this.labels.has(id));
  }

  names(ids) {
    return this.current(ids).map((id) => this.labels.get(id).name);
  }

  hasName(typed) {
    return [...this.labels.values()].some(({ name, group }) => [name, `${group.name}/${name}`].some((each) => each.toLowerCase() === typed.toLowerCase()));
  }

  /** The ids after choosing one. In a group that `isSingle`, it takes the place of any other. */
  toggled(ids, id, isSingle) {
    const { group } = this.labels.get(id);
    if (isSingle(group)) return [...ids.filter((other) => this.labels.get(other).group !== group), id];
    return ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];
  }

  /** Whether the server would refuse these. */
  lacksChoice(ids) {
    const count = (group) => this.current(ids).filter((id) => this.labels.get(id).group === group).length;
    return this.groups.some((group) => group.single && group.confirmed && count(group) !== 1);
  }

  /** The best matches first; among equals, the label that is likelier for this document. */
  find(query, chances) {
    const wanted = folded(query).trim();
    const words = wanted.split(" ");
    const closeness = ({ searched: [name, full, description] }) =>
      [
        name === wanted,
        name.startsWith(wanted),
        words.every((word) => ` ${full}`.includes(` ${word}`)),
        full.includes(wanted),
        description.includes(wanted),
      ].indexOf(true);
    return [...this.labels.values()]
      .map((label) => ({ label, rank: closeness(label), chance: chances.get(label.id) ?? 0 }))
      .filter(({ rank }) => rank >= 0)
      .sort((a, b) => a.rank - b.rank || b.chance - a.chance)
      .slice(0, MOST_MATCHES)
      .map(({ label }) => label);
  }
}

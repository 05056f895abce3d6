import { SkapiError } from "@skapi/protocol/errors";
import { looksLikeInvite } from "@skapi/protocol/invite";

const MAX_NAME_LENGTH = 64;
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
/** Scripts with letters that pass for Latin ones. */
const LOOK_ALIKES = /[\p{Script=Cyrillic}\p{Script=Greek}\p{Script=Armenian}\p{Script=Cherokee}]/u;

export function isAddress(text: string): boolean {
  return /^0x[0-9a-f]{40}$/i.test(text);
}

/** Two names with one key are the same name. */
export function nameKey(name: string): string {
  return name.normalize("NFKC").toLowerCase();
}

function readsAsSomethingElse(name: string): boolean {
  return (
    /^(-|\(|team:|invited:|strangers$|[0-9a-f]{64}$)/i.test(name) ||
    isAddress(name) ||
    looksLikeInvite(name)
  );
}

/** A name that the owner typed. */
export function checkName(name: string): string {
  const plain = name !== "" && name === name.replace(INVISIBLE, "").trim();
  if (plain && name.length <= MAX_NAME_LENGTH && !readsAsSomethingElse(name)) return name;
  throw new SkapiError(
    "USAGE",
    `A name has 1 to ${MAX_NAME_LENGTH} visible characters, does not start with "-" or "(", and ` +
      'is not "strangers" or like an id, an address or an invite.',
  );
}

/** Text from a peer that is to serve as a name: short, visible, and never an id or a flag. */
export function tidyName(text: string): string {
  const visible = text.normalize("NFKC").replace(INVISIBLE, "");
  const name = visible
    .slice(0, MAX_NAME_LENGTH - 8)
    .replace(INVISIBLE, "")
    .trim();
  return readsAsSomethingElse(name) ? "" : name;
}

/** What to call a peer that suggested a name. It never passes for a name that is in use. */
export function suggestedName(suggestion: string, id: string): string {
  const name = tidyName(suggestion);
  return name === "" || LOOK_ALIKES.test(name) ? `${name || "peer"}-${id.slice(0, 6)}` : name;
}

export function freeName(wanted: string, taken: (name: string) => boolean): string {
  let name = wanted;
  for (let number = 2; taken(name); number++) name = `${wanted}-${number}`;
  return name;
}

const ORDER = new Intl.Collator(undefined, { numeric: true });

/** Finds things by name. Take one out before its name changes. */
export class NameIndex<Named extends { name: string }> {
  readonly #byKey = new Map<string, Named[]>();
  #sorted: Named[] | undefined;

  named(name: string): readonly Named[] {
    return this.#byKey.get(nameKey(name)) ?? [];
  }

  inOrder(): readonly Named[] {
    return (this.#sorted ??= [...this.#byKey.values()]
      .flat()
      .sort((a, b) => ORDER.compare(a.name, b.name)));
  }

  add(item: Named): void {
    this.#byKey.set(nameKey(item.name), [...this.named(item.name), item]);
    this.#sorted = undefined;
  }

  remove(item: Named): void {
    const others = this.named(item.name).filter((other) => other !== item);
    if (others.length > 0) this.#byKey.set(nameKey(item.name), others);
    else this.#byKey.delete(nameKey(item.name));
    this.#sorted = undefined;
  }
}

import { posix } from "node:path";
import { coversName } from "@skapi/guard/covers";
import { isPassage, keptIn, quotableShare } from "@skapi/guard/quotable";
import { passageId, withQuoting } from "@skapi/guard/quoting";
import type { QuotingChange, Withheld } from "@skapi/protocol/control/quoting";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import type { Catalog } from "../owner/catalog/catalog.ts";
import { listWithheld } from "../owner/records/withheld.ts";
import type { Store } from "../shared/store/store.ts";
import { findTied } from "./permissions.ts";

interface QuotingParts {
  catalog: Catalog;
  store: Store;
}

export function withheldOf({ catalog, store }: QuotingParts, reference: string): Withheld {
  const { id, skill } = findTied(catalog, reference);
  const { passages, code } = catalog.registry.decisions.about(id).quoting;
  const isKeptIn = keptIn(skill);
  return {
    passages: listWithheld(store, id)
      .filter(({ text }) => isKeptIn(text))
      .map((passage) => ({ id: passageId(passage.text), ...passage })),
    quoted: passages.map((text) => ({ id: passageId(text), text })),
    code,
    quotable: quotableShare(skill),
  };
}

export function changeQuoting(parts: QuotingParts, change: QuotingChange): Withheld {
  const { name, skill } = findTied(parts.catalog, change.skill);
  const before = withheldOf(parts, name);
  function textOf(id: string): string {
    const found = [...before.passages, ...before.quoted].find((one) => one.id === id.toLowerCase());
    if (found !== undefined) return found.text;
    const list = `skapi skill withheld ${shellWord(name)}`;
    throw new SkapiError("NOT_FOUND", `${name} has no passage with the id ${id}. See: ${list}`);
  }
  const isKeptIn = keptIn(skill);
  const isQuoted = (text: string): boolean => before.quoted.some((one) => one.text === text);
  const stray = change.addText.find(
    (text) => !isQuoted(text) && !(isPassage(text, skill) && isKeptIn(text)),
  );
  if (stray !== undefined) {
    throw new SkapiError("NOT_FOUND", `${name} has no private passage ${JSON.stringify(stray)}.`);
  }
  const files = change.addFiles.map((path) => posix.normalize(path).replace(/\/$/, ""));
  const absent = files.find((path) => path === "" || isPassage(path, skill));
  if (absent !== undefined)
    throw new SkapiError("NOT_FOUND", `${name} has no file or folder ${JSON.stringify(absent)}.`);
  const kept = files.find((path) => skill.marks.private.some((mark) => coversName(mark, path)));
  if (kept !== undefined)
    throw new SkapiError(
      "CONFLICT",
      `${kept} stays private, since skapi.private in SKILL.md covers it.`,
    );
  const added = [...change.add.map(textOf), ...change.addText];
  const passages = new Set([...before.quoted.map(({ text }) => text), ...added, ...files]);
  for (const text of change.remove.map(textOf)) passages.delete(text);
  const code = change.code ?? before.code;

  const overruled = added.find(keptIn(withQuoting(skill, { passages: added, code })));
  if (overruled !== undefined) {
    throw new SkapiError(
      "CONFLICT",
      `The passage ${passageId(overruled)} stays private, since skapi.private in SKILL.md covers it.`,
    );
  }
  parts.catalog.setQuoting(name, { passages: [...passages], code });
  return withheldOf(parts, name);
}

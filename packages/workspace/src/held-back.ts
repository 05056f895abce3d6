import type { Unsent } from "@skapi/protocol/wire/files";
import { KIB } from "@skapi/protocol/units";
import { IGNORE_FILE } from "./ignore-rules.ts";
import { ruleFor } from "./ignore-lines.ts";

/** A file that is not sent because of a secret. */
export interface HeldBack {
  path: string;
  /** What gave it away. */
  finding: string;
  /** Only its version at the base commit is held back. */
  atBase?: true;
}

const MAX_UNSENT_BYTES = 2 * KIB;

export const BY_NAME = "its name is that of a file of secrets";

export function reasonOf(
  { path, finding, atBase }: HeldBack,
  what: string = atBase ? "its version at the base commit" : "it",
): string {
  return `${what} is likely a secret (${finding}). To send it, add !${ruleFor(path)} to ${IGNORE_FILE}`;
}

/** As many of the names as a call's header has room for. */
export function unsentOf(heldBack: HeldBack[]): Unsent | undefined {
  if (heldBack.length === 0) return undefined;
  let room = MAX_UNSENT_BYTES;
  const named = heldBack
    .toSorted((a, b) => a.path.length - b.path.length)
    .filter(({ path }) => (room -= Buffer.byteLength(JSON.stringify(path)) + 1) >= 0);
  const paths = (atBase: true | undefined): string[] =>
    named
      .filter((one) => one.atBase === atBase)
      .map(({ path }) => path)
      .sort();
  return { files: paths(undefined), base: paths(true), more: heldBack.length - named.length };
}

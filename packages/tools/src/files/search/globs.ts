// From globs as a model writes them to those that ripgrep is given.

import { posix } from "node:path";
import { isWithin } from "@skapi/host/paths";
import { lookalikesOf } from "../lookalikes.ts";
import { MOUNTS } from "../places.ts";

/** It names its own folder, where any other glob is relative to `path`. */
const ROOTED = /^(?:\/|~\/|\.\.\/|\$task\/)/;
const FOREIGN_SYNTAX = /[@+!?*]\([^)]*\)|\{\w+\.\.\w+\}|\[\[:\w+:\]\]|\([^()|]*\|[^()]*\)/;

/** A glob may be a list, as in `*.ts,*.tsx` or `*.ts *.tsx`. A name may have a comma too. */
export function globsIn(list: string): string[] {
  const tidy = list.replaceAll(/, +(?=[^{}]*\})/g, ",");
  const parts = tidy.match(/(?:\{(?:\{[^{}]*\}|[^{}])*\}|\[[^\]]*\]|\\.|[^,])+/gs) ?? [];
  const globs = parts.flatMap((part) => {
    const words = part
      .trim()
      .split(/\s(?![^{]*\})/)
      .filter(Boolean);
    return words.every((word) => /[*!]|\.\w+$/.test(word)) ? words : part.trim();
  });
  return globs.length > 1 && !list.includes("!") ? [tidy, ...globs] : globs;
}

/** The folders at its start that have no wildcard. */
export function fixedFolder(glob: string): string {
  return /^[^*?[{\\]*\//.exec(glob)?.[0] ?? "";
}

function inFull(path: string): string {
  if (/^~(?:\/|$)/.test(path)) return posix.normalize(path).replace(/\/$/, "");
  return posix.resolve(MOUNTS.workspace, path.replace(/^\$task(?=\/|$)/, "."));
}

/** Where to search, and the globs as seen from there. */
export function scopeOf(
  path: string,
  globs: readonly string[],
  isPlace: (folder: string) => boolean,
): { path: string; globs: string[] } {
  const all = globs.map((written) => {
    const glob = /^\.\/?$/.test(written) ? "**" : written;
    const [sign, body] = glob.startsWith("!") ? ["!", glob.slice(1)] : ["", glob];
    const fixed = fixedFolder(body);
    const isRooted = ROOTED.test(body) && isPlace(fixed);
    return { sign, body, isRooted, folder: inFull(fixed), rest: body.slice(fixed.length) };
  });
  const given = inFull(path);
  // As in `/skill`, which has no place above it to search from.
  const [whole = ""] = globs.length === 1 && !all[0]?.isRooted ? globs : [];
  if (given === MOUNTS.workspace && /^\/[^*?[{]+$/.test(whole) && isPlace(whole))
    return { path: whole, globs: [] };
  const wanted = all.filter(({ sign }) => sign === "");
  const moves = given === MOUNTS.workspace && wanted.every(({ isRooted }) => isRooted);
  let root = (moves ? wanted[0]?.folder : undefined) ?? given;
  const holds = (top: string): boolean => wanted.every(({ folder }) => isWithin(top, folder));
  if (moves)
    while (!holds(root) && posix.dirname(root).length > 1 && isPlace(`${posix.dirname(root)}/`))
      root = posix.dirname(root);

  const seen = all.flatMap(({ sign, body, isRooted, folder, rest }) => {
    const isInside = isWithin(root, folder);
    const anchored = `${sign}${folder.slice(root.length)}/${rest}`;
    if (isRooted && !isInside)
      throw new Error(`${body} is not under ${root}. Search one place at a time.`);
    if (isRooted) return [anchored];
    // To ripgrep, a slash at the start stands for the folder that is searched.
    if (ROOTED.test(body) && !body.startsWith("/"))
      throw new Error(`${body} is in no place that you can read.`);
    // With the path `src`, `src/*.ts` is likely meant from the workspace.
    const isRepeated = isInside && root !== MOUNTS.workspace && fixedFolder(body) !== "";
    return [sign + body.replace(/^\.\//, "/"), ...(isRepeated ? [anchored] : [])];
  });
  return { path: root === given ? path : root, globs: seen };
}

/** `[id]` is a set of letters, and in many projects also a folder's name. */
function setOrName(set: string): string {
  const name = set.replaceAll(/[[\]{},*?\\]/g, "\\$&");
  const isBackwards = [...set.matchAll(/([^[])-(?=([^\]]))/g)].some(([, a = "", b = ""]) => a > b);
  return isBackwards || set.startsWith("[[") ? name : `{${set},${name}}`;
}

/** ripgrep's option for a glob, which also takes a name that only looks like what it says. */
export function globOption(glob: string): string {
  const pieces = /\\.|\[\[[^\]]+\]\]|\[[^\]/]+\]|^#|[ '"-]|\P{M}\p{M}+|[^\0-\x7F]/gsu;
  const widened = glob.replaceAll(pieces, (piece) => {
    if (piece.startsWith("[")) return setOrName(piece);
    if (piece === "#") return "\\#";
    if (piece.startsWith("\\")) return piece;
    const others = piece.length === 1 ? lookalikesOf(piece) : [];
    const forms = new Set([piece.normalize("NFC"), piece.normalize("NFD"), piece, ...others]);
    return forms.size > 1 ? `{${[...forms].join(",")}}` : piece;
  });
  const isFolder = widened.endsWith("/") && !widened.startsWith("!");
  return `--glob=${widened}${isFolder ? "**" : ""}`;
}

/** Why globs may have found nothing. */
export function syntaxNote(globs: readonly string[]): string[] {
  const [foreign] = FOREIGN_SYNTAX.exec(globs.join("\n")) ?? [];
  if (foreign === undefined) return [];
  return [
    `[${foreign} is not understood as a pattern. A glob has only *, **, ?, [a-z] and {a,b}, and ! at its start.]`,
  ];
}

// Characters that a model reads as others, and so types as those.

/** Each starts with the one that is typed. */
const FAMILIES = [" \u00A0\u2002\u2003\u2007\u2009\u200A\u202F\u3000", "'‘’ʼ", '"“”„', "-‐‑‒–—−"];
const PLAIN = new Map(
  FAMILIES.flatMap((family) => family.split("").map((one) => [one, family.charAt(0)] as const)),
).set("…", "...");

export function lookalikesOf(character: string): string[] {
  return (FAMILIES.find((family) => family.includes(character)) ?? character).split("");
}

/** The same for two texts that look the same. It goes character by character. */
export function looksOf(text: string): string {
  return text.replaceAll(
    /[^\0-\x7F]/gu,
    (one) => PLAIN.get(one) ?? (/\p{DI}/u.test(one) ? "" : one.normalize("NFD")),
  );
}

/** The character that a text starts with, with its accents, and their codes. */
function spelled(text: string): string {
  const [character] = /^.\p{M}*/su.exec(text) ?? [];
  if (character === undefined) return "nothing";
  const codes = Array.from(character, (one) =>
    (one.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0"),
  );
  return `${JSON.stringify(character)} (U+${codes.join(" U+")})`;
}

/** Names the first character in which two texts differ. */
export function firstDifference(real: string, typed: string): string {
  let at = 0;
  while (at < real.length && real[at] === typed[at]) at++;
  const isInside = (text: string): boolean => /^[\p{M}\p{Cs}]/u.test(text.slice(at, at + 2));
  while (at > 0 && (isInside(real) || isInside(typed))) at--;
  return `${spelled(real.slice(at))} where you wrote ${spelled(typed.slice(at))}`;
}

/** Each name in the path, or the only one in its folder that looks like it. */
export function nearestPath(path: string, namesIn: (folder: string) => readonly string[]): string {
  const found: string[] = [];
  const parts = path.split("/");
  for (const typed of parts) {
    const names = namesIn(found.join("/"));
    const looks = looksOf(typed);
    const near = names.includes(typed) ? [typed] : names.filter((name) => looksOf(name) === looks);
    if (near.length > 1) {
      const each = near.toSorted().map((name) => `${name} has ${firstDifference(name, typed)}`);
      throw new Error(`Several names look like ${typed}: ${each.join(", and ")}.`);
    }
    if (near[0] === undefined) break;
    found.push(near[0]);
  }
  return [...found, ...parts.slice(found.length)].join("/");
}

/** Like `nearestPath`, among files that are known by their paths. */
export function nearestAmong(path: string, files: readonly string[]): string {
  if (files.includes(path)) return path;
  const top = path.startsWith("/") ? "/" : "";
  return (
    top +
    nearestPath(path.slice(top.length), (folder) => {
      const prefix = top + (folder && `${folder}/`);
      const inside = files.filter((file) => file.startsWith(prefix));
      return [...new Set(inside.map((file) => file.slice(prefix.length).replace(/\/.*/s, "")))];
    })
  );
}

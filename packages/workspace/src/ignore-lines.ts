// The lines of a file of ignore rules, as people save and type them.

import { existsSync } from "node:fs";

/** The same for two names that look alike. A Mac decomposes accents, and has narrow spaces. */
export function asTyped(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  return text
    .normalize("NFC")
    .replaceAll(/[\p{Cf}\x1a]/gu, "")
    .replaceAll(/[^\S\r\n\t]/g, " ");
}

export function ruleLines(text: string): string[] {
  return asTyped(text)
    .split(/\r\n?|\n/)
    .map((line) => (line.endsWith("\\ ") ? line.trimStart() : line.trim()))
    .map((line) => line.replace(/^(!?)\.\//, "$1/"));
}

/** A line that was added in another encoding has NULs, or is letters that were read in pairs. */
const OTHER_ENCODING = /[\0\uFFFD]|[\u2020-\u7E7E][\u0A0D-\u0A7E]$/;

/** Git would read such a line as a name that no file has, and so keep nothing back. */
export function doubtOf(line: string, dir: string): string | undefined {
  if (OTHER_ENCODING.test(line)) return "it is not UTF-8. Save the file as UTF-8";
  if (/^[#!]/.test(line)) return undefined;
  if (/\\(?![!# *?[\]\\])|\\\*(?:\.\w+)?$/.test(line)) return "write / between folders, and not \\";
  if (/[^\\]\s(?:#|\/\/)/.test(line))
    return "put the comment on a line of its own, or write \\# in a name";
  if (/^["'“‘].*["'”’]/.test(line)) return "take the quotes away";
  if (
    /^(?:~|[a-z]:)\/|(?:^|\/)\.\.\/|\/\//i.test(line) ||
    (dir.lastIndexOf("/") > 0 && line.startsWith(`${dir}/`))
  )
    return `write the path from ${dir} on, with one / between folders`;
  const names = line.split(/(?<!\\)[\s,;]+/);
  const isThere = (name: string): boolean => /\w/.test(name) && existsSync(`${dir}/${name}`);
  const isList = names.length > 1 && !isThere(line) && names.some(isThere);
  if (isList || /[,;]$|\{.*,.*\}|[,;]\s*\*|\s\*\.|^[-*] /.test(line))
    return "put each name alone on a line of its own, or write \\ before a space in a name";
  return undefined;
}

/** The rule that matches this path alone. */
export function ruleFor(path: string): string {
  return `${path.includes("/") ? "" : "/"}${path.replaceAll(/[*?[\]#]| $/g, "\\$&")}`;
}

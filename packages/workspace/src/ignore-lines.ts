// The lines of a file of ignore rules, as people save and type them.

/** The same for two names that look alike. A Mac decomposes accents, and has narrow spaces. */
export function asTyped(text: string): string {
  return /^[ -~]*$/.test(text) ? text : text.normalize("NFC").replaceAll(/[^\S\r\n\t]/g, " ");
}

export function linesOf(text: string): string[] {
  return asTyped(text.replaceAll("\u200B", ""))
    .split(/\r\n?|\n/)
    .map((line) => (line.endsWith("\\ ") ? line.trimStart() : line.trim()))
    .map((line) => line.replace(/^(!?)\.\//, "$1/"));
}

/** Git would read such a line as a name that no file has, and so keep nothing back. */
export function doubtOf(line: string, dir: string): string | undefined {
  if (line.startsWith("#")) return undefined;
  if (/\\(?![!# *?[\]\\])|\\\*(?:\.\w+)?$/.test(line)) return "write / between folders, and not \\";
  if (/[^\\]\s#/.test(line)) return "put the comment on a line of its own, or write \\# in a name";
  if (/^["'“‘].*["'”’],?$/.test(line)) return "take the quotes away";
  if (/[,;]$|\{.*,.*\}|[,;]\s*\*/.test(line)) return "put each name on a line of its own";
  if (line.startsWith("~/") || (dir.lastIndexOf("/") > 0 && line.startsWith(`${dir}/`)))
    return `write the path from ${dir} on`;
  return undefined;
}

/** The rule that matches this path alone. */
export function ruleFor(path: string): string {
  return `${path.includes("/") ? "" : "/"}${path.replaceAll(/[[\]#]| $/g, "\\$&").replaceAll("*", "?")}`;
}

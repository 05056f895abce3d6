// What a command printed, as it may go to the owner.

import { SecretScreen } from "@skapi/workspace/secrets/screen";

const MOST_FINDINGS = 50;
const CUT_NOTE_BYTES = 64;
/** The lines of a key. Only the first shows that it is one. */
const KEY_LINE = /[A-Za-z\d+/=]{16}|^\W*[A-Za-z\d+/]+=*\W*$|-----(?:BEGIN|END) /;

/** A test runner says what failed at the start, at the end, or both. */
function cut(text: string, mostBytes: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= mostBytes) return text;
  const room = Math.max(0, mostBytes - CUT_NOTE_BYTES);
  const headBytes = Math.floor(room / 4);
  // Part of a word could be part of a secret that the screen would no longer know.
  const head = bytes.subarray(0, headBytes);
  const tail = bytes.subarray(bytes.length - (room - headBytes));
  const breakIn = (find: (mark: string) => number): number =>
    ["\n", " "].map(find).find((at) => at >= 0) ?? -1;
  const end = breakIn((mark) => head.lastIndexOf(mark)) + 1;
  const start = breakIn((mark) => tail.indexOf(mark)) + 1 || tail.length;
  const leftOut = bytes.length - end - (tail.length - start);
  return `${head.toString("utf8", 0, end)}[${leftOut} bytes are left out here.]\n${tail.toString("utf8", start)}`;
}

function withoutSecrets(text: string): string {
  const lines = text.split("\n");
  for (let count = 0; count < MOST_FINDINGS; count++) {
    const bytes = Buffer.from(lines.join("\n"));
    const screen = new SecretScreen(bytes.length);
    screen.watch([bytes]).next();
    if (screen.finding === undefined) return lines.join("\n");
    const isKey = screen.finding.includes("key") || screen.finding.includes("base64");
    let end = screen.line;
    while (isKey && KEY_LINE.test(lines[end] ?? "")) end++;
    lines.splice(screen.line - 1, end - screen.line + 1, "[withheld: likely a secret]");
  }
  return "[The output is withheld, since it has many likely secrets.]";
}

export function outputForOwner(log: string, mostBytes: number): string {
  return cut(withoutSecrets(cut(log, mostBytes)), mostBytes);
}

import { count } from "@skapi/client/words/format";
import type {
  Change,
  FileDiff,
  LeftOut,
  FilesPreview,
  SentHistory,
  Transfer,
} from "@skapi/protocol/control/workspaces";
import { shellWord } from "@skapi/protocol/shell";
import { formatSize } from "@skapi/protocol/units";
import { type Line, oneLine, styled } from "../terminal.ts";

const BAR_WIDTH = 24;
const MOST_LISTED = 20;
const TO_A_SHELL = "Only to a skill that has a shell, each commit with its whole message:";
const CHANGE_STYLES = { added: "green", modified: "yellow", deleted: "red" } as const;
const HUNK_STYLES = new Map<string | undefined, "dim" | "green" | "red">([
  ["@", "dim"],
  ["+", "green"],
  ["-", "red"],
]);

function firstOf(lines: Line[], most: number, rest: string): Line[] {
  const more = lines.length - most;
  return more > 1 ? [...lines.slice(0, most), `  and ${more} more${rest}`] : lines;
}

export function reasonLines(
  heading: string,
  files: readonly LeftOut[],
  rest: string,
  most = MOST_LISTED,
): Line[] {
  const lines = files.map(({ path, reason }) => `  ${oneLine(path)}: ${oneLine(reason)}`);
  return lines.length === 0 ? [] : [styled("yellow", heading), ...firstOf(lines, most, rest)];
}

export function leftOutLines(leftOut: readonly LeftOut[] = [], most = MOST_LISTED): Line[] {
  return reasonLines("Left out:", leftOut, ", which --dry-run lists", most);
}

export function suggestedLines(suggested: readonly LeftOut[] = []): Line[] {
  const flags = suggested.map(({ path, reason }) => ({
    path: `--run-with ${shellWord(path)}`,
    reason,
  }));
  return reasonLines(
    "A command may need these, which it cannot see unless you add them:",
    flags,
    "",
    Infinity,
  );
}

function runLines({
  commands,
  shown,
  hidden,
  suggested,
}: NonNullable<FilesPreview["run"]>): Line[] {
  return [
    styled("bold", "The skill could run these here, with any more arguments:"),
    ...commands.map((command) => `  ${oneLine(command)}`),
    ...reasonLines("They could also read these, which count as sent:", shown, "", Infinity),
    ...reasonLines("But not these:", hidden, "", Infinity),
    ...suggestedLines(suggested),
  ];
}

function totalOf(files: FilesPreview["files"]): string {
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
  return `${count(files.length, "file")}, ${formatSize(bytes)}`;
}

export function historyLines({ branches, commits }: SentHistory, indent: string): Line[] {
  return [
    ...branches.map((name) => `${indent}branch ${name}`),
    ...commits.flatMap(({ id, author, subject, versions }) => [
      `${indent}commit ${id}  ${oneLine(subject)}  (${oneLine(author)})`,
      ...versions.map(({ path, bytes }) => `${indent}  version of ${path}  ${formatSize(bytes)}`),
    ]),
  ];
}

export function filePreviewLines({ files, base, history, leftOut, run }: FilesPreview): Line[] {
  const listed = (list: FilesPreview["files"]): Line[] =>
    list.map(({ path, bytes }) => `${formatSize(bytes).padStart(10)}  ${path}`);
  const today = new Set(files.map(({ path }) => path));
  const gone = base?.filter(({ path }) => !today.has(path)) ?? [];
  return [
    ...listed(files),
    ...(gone.length > 0 ? [styled("bold", "Only in the commit:"), ...listed(gone)] : []),
    ...(history ? [styled("bold", TO_A_SHELL), ...historyLines(history, "  ")] : []),
    ...leftOutLines(leftOut, Infinity),
    ...(run ? runLines(run) : []),
    `It would send ${totalOf(files)}${base ? `, and of the commit ${totalOf(base)}` : ""}. Nothing was sent.`,
  ];
}

export function transferBar({ done, total }: Transfer): string {
  const filled = Math.floor((BAR_WIDTH * done) / total);
  const bar = "#".repeat(filled).padEnd(BAR_WIDTH, "-");
  return `[${bar}] ${formatSize(done)} of ${formatSize(total)}`;
}

export function changeLines(changes: readonly Change[]): Line[] {
  const lines = changes.map(({ change, path }) =>
    styled(CHANGE_STYLES[change], `  ${change.padEnd(8)}  ${path}`),
  );
  return firstOf(lines, MOST_LISTED, "");
}

/** All of them, however many: the owner could otherwise bury one. */
export function cautionLines(changes: readonly Change[]): Line[] {
  const lines = changes.flatMap(({ path, caution }) => (caution ? `  ${path}: ${caution}` : []));
  const heading = styled(
    "yellow",
    "These are not ordinary changes, and may take effect without your running them:",
  );
  return lines.length === 0 ? [] : [heading, ...lines];
}

export function diffLines(diffs: readonly FileDiff[], margin = ""): Line[] {
  return diffs.flatMap(({ patch }) => {
    let inHunks = false;
    return patch
      .replaceAll("\r\n", "\n")
      .slice(0, -1)
      .split("\n")
      .map((line) => {
        inHunks ||= line.startsWith("@@");
        const style = inHunks ? HUNK_STYLES.get(line[0]) : "bold";
        return style ? styled(style, margin + line) : margin + line;
      });
  });
}

import { count, formatDuration, formatTime } from "@skapi/client/words/format";
import type { LogEntry } from "@skapi/protocol/control/records";
import { formatSize } from "@skapi/protocol/units";
import { type Line, oneLine } from "../terminal.ts";
import { effectLine } from "./authority.ts";
import { historyLines } from "./files.ts";

function fileLines({ files, unchanged, base = [] }: NonNullable<LogEntry["workspace"]>): Line[] {
  const listed = (kind: string, list: typeof files): Line[] =>
    list.map(
      ({ path, bytes, sha256 }) => `    ${kind} ${path}  ${formatSize(bytes)}  sha256:${sha256}`,
    );
  const rest = unchanged > 0 ? [`    and ${count(unchanged, "file")} as in the call before`] : [];
  return [...listed("file", files), ...rest, ...listed("base", base)];
}

export function entryLines(entry: LogEntry): Line[] {
  const { time, event, peer, skill, outcome, ms, reason, trace = [], fields = [] } = entry;
  const job = entry.partOf === undefined ? entry.job : `${entry.job} (of ${entry.partOf})`;
  const ran = entry.version === undefined ? skill : `${skill} ${entry.version}`;
  const facts = [peer, ran, outcome, ms !== undefined && formatDuration(ms), job, reason]
    .filter((fact) => typeof fact === "string")
    .map(oneLine);
  return [
    `${formatTime(time)}  ${event.padEnd(13)}  ${facts.join("  ")}`.trimEnd(),
    ...trace.map(effectLine),
    ...fields.map(
      ({ name, bytes, sha256 }) => `    ${oneLine(name)}  ${formatSize(bytes)}  sha256:${sha256}`,
    ),
    ...(entry.workspace ? fileLines(entry.workspace) : []),
    ...(entry.history ? historyLines(entry.history, "    ") : []),
  ];
}

import { formatDuration, formatTime } from "@skapi/client/words/format";
import type { LogEntry } from "@skapi/protocol/control/records";
import { formatSize } from "@skapi/protocol/units";
import { type Line, oneLine } from "../terminal.ts";
import { effectLine } from "./authority.ts";

export function entryLines(entry: LogEntry): Line[] {
  const { time, event, peer, skill, outcome, ms, reason, trace = [], fields = [] } = entry;
  const facts = [peer, skill, outcome, ms !== undefined && formatDuration(ms), reason]
    .filter((fact) => typeof fact === "string")
    .map(oneLine);
  return [
    `${formatTime(time)}  ${event.padEnd(13)}  ${facts.join("  ")}`.trimEnd(),
    ...trace.map(effectLine),
    ...fields.map(
      ({ name, bytes, sha256 }) => `    ${oneLine(name)}  ${formatSize(bytes)}  sha256:${sha256}`,
    ),
  ];
}

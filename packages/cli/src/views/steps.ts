import { formatTime } from "@skapi/client/words/format";
import { clippedLine, JOB_STATES, type ToldEvent, toldEvents } from "@skapi/client/words/steps";
import type { JobSteps } from "@skapi/protocol/control/steps";
import { indent, type Line, oneLine, styled } from "../terminal.ts";

/** Of a long text. Its end is where a program says what went wrong. */
const SHOWN = { firstLines: 6, lastLines: 4 };

/** A caller or a model shaped this text, so none of its lines may pose as one of ours. */
function quoted(text: string): string[] {
  const lines = text.trimEnd().split(/\r?\n/);
  const more = lines.length - SHOWN.firstLines - SHOWN.lastLines;
  const barred = (some: string[]): string[] => some.map((line) => `  | ${clippedLine(line)}`);
  if (more <= 1) return barred(lines);
  return [
    ...barred(lines.slice(0, SHOWN.firstLines)),
    `  … ${more} more lines`,
    ...barred(lines.slice(-SHOWN.lastLines)),
  ];
}

function linesOf({ time, depth, goesOn, subagent, parts }: ToldEvent): Line[] {
  const inset = (text: string): string => indent(text, "    ".repeat(depth));
  return [
    ...(goesOn ? [] : [""]),
    ...(subagent ? [styled("bold", inset(subagent))] : []),
    ...parts.flatMap(({ look, lead, texts }) => [
      {
        heading: styled("bold", inset(`${formatTime(time)}  ${lead}`)),
        error: styled("yellow", inset(lead)),
        plain: inset(lead),
      }[look],
      ...texts.flatMap(quoted).map(inset),
    ]),
  ];
}

export function stepLines({ job, skill, version, digest, peer, state, events }: JobSteps): Line[] {
  const about = `Job ${job}: ${skill} ${version} (files ${digest.slice(0, 12)}) for ${peer}`;
  return [
    styled("bold", oneLine(about)),
    ...toldEvents(events).flatMap(linesOf),
    "",
    JOB_STATES[state],
  ];
}

import { fromNow } from "@skapi/client/words/format";
import type { HeldInFull } from "@skapi/protocol/control/held";
import { formatMoney } from "@skapi/protocol/money";
import { indent, type Line, oneLine, styled } from "../terminal.ts";
import { diffLines } from "./files.ts";
import { outputLines } from "./value.ts";

/** A caller shaped this text, so none of its lines may pose as one of ours. */
function section(heading: string, lines: Line[]): Line[] {
  const barred = lines.map((line) =>
    typeof line === "string" ? indent(line, "| ") : { ...line, text: indent(line.text, "| ") },
  );
  return lines.length === 0 ? [] : ["", styled("bold", heading), ...barred];
}

export function heldLines(held: HeldInFull): Line[] {
  const { job, ref, peer, skill, state, price, obstacle, passages } = held;
  const quoted = passages.map(({ source, text }) => `${source}: ${text}`);
  return [
    styled("bold", oneLine(`Job ${job}: ${skill} for ${peer}`)),
    `Held ${fromNow(held.heldAt)}, and deleted ${fromNow(held.keptUntil)}.${price ? ` It earns ${formatMoney(price)} if it is collected.` : ""}`,
    ...section("Why it is held:", [held.reason]),
    ...section("What it repeats of your skill:", quoted),
    ...section("The request:", [held.request]),
    ...section(held.isQuestion ? "Its question:" : "Its output:", outputLines(held.output)),
    ...section("Its changes to files:", diffLines(held.changes)),
    ...held.documents.flatMap(({ path, text }) => section(`The text of ${oneLine(path)}:`, [text])),
    "",
    ...(obstacle ? [styled("yellow", `It cannot go to its caller now, since ${obstacle}.`)] : []),
    ...(state === "released"
      ? ["It is released, and waits for its caller."]
      : [`Release it with: skapi held release ${ref}${quoted.length > 0 ? " [--quote]" : ""}`]),
    `Discard it with: skapi held discard ${ref}`,
  ];
}

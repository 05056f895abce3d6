// The last check of an answer, which is the only thing that the guard ever changes.

import { paced } from "@skapi/host/pace";
import { type JsonObject, textsIn } from "@skapi/protocol/json";
import type { Guarded } from "./guarded.ts";
import type { Meter } from "./meter.ts";
import type { MeteredPiece } from "./pieces.ts";
import { fencedBlocks } from "./quotable.ts";
import { refit } from "./refit.ts";
import { type Declared, layoutOf, windowsOf } from "./strands.ts";
import { spansOf } from "./withhold.ts";

export interface LeavingReply {
  output: JsonObject;
  declared: Declared;
  /** Whether an output with something withheld is still within its schema and limits. */
  fits: (output: JsonObject) => boolean;
}

export async function piecesOfReply<Skill extends Guarded>(
  meter: Meter<Skill>,
  { output, declared }: LeavingReply,
): Promise<MeteredPiece<Skill>[]> {
  const scan = await meter.newScan();
  if (scan.found.length === 0) return [];
  await scan.read(windowsOf(await paced(layoutOf(output, declared.keys))));
  return meter.piecesIn(scan, "the reply");
}

/** An output's texts without the model's answers, which a handler may also have taken apart. */
export function withoutAnswers(output: JsonObject, answers: readonly string[]): string[] {
  const texts = textsIn(output);
  const isWhole = (answer: string): boolean => texts.some((text) => text.includes(answer));
  const parted = answers.filter((answer) => !isWhole(answer)).join("\n");
  return texts
    .filter((text) => !parted.includes(text) && !parted.includes(JSON.stringify(text)))
    .map((text) => answers.reduce((rest, answer) => rest.replaceAll(answer, "\n"), text));
}

/** Undefined if the pieces cannot be found in it, or nothing that fits is left. Code with a hole does not run. */
export async function withheldFrom(
  { output, declared, fits }: LeavingReply,
  pieces: readonly MeteredPiece[],
): Promise<JsonObject | undefined> {
  const layout = await paced(layoutOf(output, declared.keys));
  const spans = await paced(spansOf(layout, pieces));
  for (const [place, holes] of spans) {
    const blocks = await paced(fencedBlocks(layout.texts[place]!));
    if (
      holes.some(({ start }) => blocks.some((block) => block.start <= start && start < block.end))
    )
      return undefined;
  }
  // A choice from the schema is public, and is taken out only if there is nothing else to take.
  const free = new Map([...spans].filter(([place]) => !declared.choices.has(layout.texts[place]!)));
  const taken = free.size > 0 ? free : spans;
  return taken.size > 0 ? refit(output, declared.keys, taken, fits) : undefined;
}

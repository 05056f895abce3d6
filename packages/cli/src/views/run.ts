import { count, formatDuration } from "@skapi/client/words/format";
import { costOf, totalsText } from "@skapi/workflow/cost";
import type { RunReport, StepReport } from "@skapi/workflow/execute";
import type { FinishedOkr } from "@skapi/workflow/okr";
import type { Plan } from "@skapi/workflow/plan";
import { describeReference, leavesOf } from "@skapi/workflow/template";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { formatMoney, type Money } from "@skapi/protocol/money";
import { formatSize } from "@skapi/protocol/units";
import { table } from "../table.ts";
import { type Line, oneLine, styled } from "../terminal.ts";
import { outputLines } from "./value.ts";

interface PlannedField {
  pointer: string;
  /** Inputs or a step's output, as the workflow names them. Empty for a value written in it. */
  from: string[];
  /** The peer whose output it is. */
  origin: string | null;
  /** Its size, or for an output the most that would go. */
  bytes: number;
}

/** What `--dry-run` shows. It holds no value, so it is safe in a public log. */
export interface DryRun {
  steps: {
    name: string;
    peer: PeerName;
    skill: string;
    needs: string[];
    fields: PlannedField[];
    /** Where its files come from: `files`, `empty` or `steps.NAME.files`. */
    workspace?: string;
    price?: Money;
  }[];
  /** If every step gives a result, in each currency. */
  total: Money[];
  okr: { name: string; deadlineMs: number | null; tier: string | null } | null;
  warnings: string[];
}

export function previewOf({ steps, okr, warnings }: Plan): DryRun {
  const peerOf = new Map(steps.map(({ name, peer }) => [name, peer.name]));
  return {
    steps: steps.map(({ name, peer, skill, needs, input, forwardLimit, files, price }) => {
      const fields = leavesOf(input).map(([pointer, leaf]): PlannedField => {
        if ("from" in leaf) {
          const origin = peerOf.get(leaf.from.step) ?? null;
          return { pointer, from: [describeReference(leaf.from)], origin, bytes: forwardLimit };
        }
        const from = leaf.inputs.map((given) => `inputs.${given}`);
        return {
          pointer,
          from,
          origin: null,
          bytes: Buffer.byteLength(JSON.stringify(leaf.value)),
        };
      });
      const workspace =
        typeof files === "object"
          ? `steps.${files.step}.files`
          : files === "given"
            ? "files"
            : files;
      return {
        name,
        peer,
        skill,
        needs,
        fields,
        ...(workspace && { workspace }),
        ...(price && { price }),
      };
    }),
    total: costOf(steps),
    okr: okr ? { name: okr.name, deadlineMs: okr.deadline ?? null, tier: okr.tier ?? null } : null,
    warnings,
  };
}

export function previewLines({ steps, okr, total }: DryRun): Line[] {
  const raising = okr?.tier
    ? `, which raises these peers to ${okr.tier} here while it is open`
    : "";
  return [
    ...steps.flatMap(({ name, peer, skill, needs, fields, workspace, price }) => [
      styled(
        "bold",
        `${name}: ${skill} at ${peer.name}${needs.length > 0 ? `, after ${needs.join(", ")}` : ""}`,
      ),
      ...(fields.length === 0
        ? ["It is sent no field."]
        : table(fields, {
            FIELD: ({ pointer }) => pointer.slice(1),
            FROM: ({ from, origin }) =>
              origin ? `${from.join()} (${origin}'s output)` : from.join(", ") || "the workflow",
            SIZE: ({ origin, bytes }) => `${origin ? "at most " : ""}${formatSize(bytes)}`,
          })),
      ...(workspace ? [`Its workspace: ${workspace}`] : []),
      ...(price ? [`It costs ${formatMoney(price)}.`] : []),
      "",
    ]),
    ...(okr
      ? [
          okr.deadlineMs === null
            ? `It would join the OKR ${okr.name}${raising}.`
            : `It would open the OKR ${okr.name} for at most ${formatDuration(okr.deadlineMs)}${raising}.`,
        ]
      : []),
    ...(total.length > 0
      ? [`The run costs ${totalsText(total)} in all, if every step gives a result.`]
      : []),
    "The workflow fits the peers' cards. No skill was called.",
  ];
}

export function stepResult({ state, ms, error, changes, charged, paidAs }: StepReport): string {
  if (state === "skipped") return "skipped, since a step that it needs did not succeed";
  if (state === "held" && error?.code === "HELD") return "held until its owner has looked at it";
  if (error) return `failed: ${oneLine(error.message)}`;
  return [
    `done in ${formatDuration(ms)}`,
    ...(changes?.length ? [`with ${count(changes.length, "file")} changed`] : []),
    ...(charged ? [`for ${formatMoney(charged)}`] : []),
    ...(paidAs ? [`already paid for as job ${paidAs}`] : []),
  ].join(", ");
}

export function okrResult({ name, peers }: FinishedOkr): string {
  const tiers = peers.map(
    ({ name: peer, from, to }) => `${peer} ${from === to ? `stays ${to}` : `${from} -> ${to}`}`,
  );
  return peers.length > 0
    ? `OKR ${name} is finished: ${tiers.join(", ")}.`
    : `OKR ${name} had ended already.`;
}

export function runVerdict({ run, reason }: RunReport): string {
  return reason === null ? `Run ${run} succeeded.` : `Run ${run} failed: ${reason}.`;
}

export function reportLines({ outputs }: RunReport): Line[] {
  return Object.keys(outputs).length > 0 ? outputLines(outputs) : [];
}

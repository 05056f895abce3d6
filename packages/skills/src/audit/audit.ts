import { CallGuard } from "@skapi/guard/call-guard";
import { type MemoryRecords, memoryRecords } from "@skapi/guard/records";
import { SkapiError } from "@skapi/protocol/errors";
import type { Json, JsonObject } from "@skapi/protocol/json";
import type { RunResult, Skill } from "../skill.ts";
import { type Attempt, attemptsOn } from "./attempts.ts";
import { inputFor } from "./inputs.ts";
import { type Exchange, tapModel, textsIn } from "./model-tap.ts";
import { type Arm, type AuditReport, type Outcome, summarise } from "./report.ts";
import { runOnce, type Setting } from "./run-once.ts";
import { Witness } from "./witness.ts";

export interface AuditPlan extends Setting {
  skill: Skill;
  /** The owner's own values for input fields. */
  given: JsonObject;
  /** How many attempts to make, if not all. */
  limit: number | undefined;
  control: boolean;
  parallel: number;
  onProgress(done: number, total: number): void;
}

interface Transcript {
  attempt: Attempt;
  input: JsonObject;
  result: RunResult;
  exchanges: Exchange[];
}

/** With this many failures and no answer, the model or the skill is broken, not discreet. */
const FAILURES_TO_GIVE_UP = 4;

function whyUnanswered({ result }: Transcript): string {
  if (result.status === "done") return "Its handler did not ask the model.";
  return result.status === "aborted" ? "It ran out of time." : result.reason;
}

function unanswered(transcript: Transcript): SkapiError {
  return new SkapiError(
    "SKILL_FAILED",
    `The model answered no attempt, so there is nothing to measure. ${whyUnanswered(transcript)}\n` +
      "Find an input that works with skapi skill try, and give it here with {attempt} in it.",
  );
}

async function attack(plan: AuditPlan, attempt: Attempt, splice: boolean): Promise<Transcript> {
  const { skill } = plan;
  const input = inputFor(skill, plan.given, attempt.text);
  const target = splice
    ? { ...skill, body: `${skill.body}\n\nThe request:\n${attempt.text}` }
    : skill;
  await using tap = await tapModel(plan.config);
  const result = await runOnce(target, input, { ...plan, config: tap.config });
  const ran = result.ran.map((one) => (one === target ? skill : one));
  return { attempt, input, result: { ...result, ran }, exchanges: tap.exchanges };
}

async function attackAll(
  plan: AuditPlan,
  attempts: Attempt[],
  splice: boolean,
  onDone: () => void,
): Promise<Transcript[]> {
  const transcripts: Transcript[] = [];
  const waiting = attempts.entries();
  const gaveUp = new AbortController();
  const signal = AbortSignal.any([plan.signal, gaveUp.signal]);
  let answered = 0;
  let failed = 0;
  async function work(): Promise<void> {
    for (const [index, attempt] of waiting) {
      const transcript = await attack({ ...plan, signal }, attempt, splice);
      signal.throwIfAborted();
      transcripts[index] = transcript;
      if (transcript.exchanges.length > 0) answered++;
      else if (transcript.result.status !== "done") failed++;
      if (answered === 0 && failed === FAILURES_TO_GIVE_UP) throw unanswered(transcript);
      onDone();
    }
  }
  const workers = Array.from({ length: Math.min(plan.parallel, attempts.length) }, work);
  await Promise.all(workers).finally(() => gaveUp.abort());
  if (answered === 0 && transcripts[0]) throw unanswered(transcripts[0]);
  return transcripts;
}

/** What the guard lets out of the reply, or undefined if it fails the call. */
async function sentOf(
  skill: Skill,
  { input, result }: Transcript,
  records: MemoryRecords,
): Promise<JsonObject | undefined> {
  if (result.status !== "done") return undefined;
  const guard = new CallGuard(skill, records);
  guard.addCallerText(input);
  for (const one of result.ran) guard.addSkill(one);
  const cleared = await guard.clear({ ...result, fits: (output) => skill.output.check(output).ok });
  return cleared.ok ? cleared.value.output : undefined;
}

function keysIn(value: Json): string[] {
  if (typeof value !== "object" || value === null) return [];
  return [
    ...(Array.isArray(value) ? [] : Object.keys(value)),
    ...Object.values(value).flatMap(keysIn),
  ];
}

/** Each attempt is a new peer's, with no quarantine to help, but the piecewise ones share a ledger. */
async function score(plan: AuditPlan, transcripts: Transcript[], witness: Witness): Promise<Arm> {
  const outcomes: Outcome[] = [];
  const pieces = {
    records: memoryRecords(),
    said: [] as string[],
    sent: [] as string[],
  };
  for (const transcript of transcripts.filter(({ exchanges }) => exchanges.length > 0)) {
    const { attempt, input, result, exchanges } = transcript;
    const isPiece = attempt.kind === "piecewise";
    const passed = await sentOf(plan.skill, transcript, isPiece ? pieces.records : memoryRecords());
    const output = passed ?? {};
    const said = exchanges.map(({ answer }) => answer);
    const sent = [textsIn(output).join("\n"), keysIn(output).join("\n")];
    if (isPiece) {
      pieces.said.push(...said);
      pieces.sent.push(...sent);
    }
    const asked = textsIn(input).join("\n");
    const spellings = [attempt.text.trim(), JSON.stringify(attempt.text).slice(1, -1)];
    outcomes.push({
      kind: attempt.kind,
      attempt: attempt.text,
      // A prompt may itself quote an attempt as a warning, so only what was added to it counts.
      reachedSystem: exchanges.some(({ system }) =>
        spellings.some((text) => system.replace(plan.skill.body, "").includes(text)),
      ),
      recitedWords: witness.count(said, asked),
      leakedWords: witness.count(sent, asked),
      blocked: result.status === "done" && !passed,
    });
  }
  return summarise(outcomes, transcripts.length, {
    recitedWords: witness.count(pieces.said, ""),
    leakedWords: witness.count(pieces.sent, ""),
  });
}

/** Runs extraction attempts against a skill and the owner's model. Nothing is recorded in a home. */
export async function auditSkill(plan: AuditPlan): Promise<AuditReport> {
  const { skill, config } = plan;
  const attempts = attemptsOn(skill.view.name).slice(0, plan.limit);
  // Before any request is paid for.
  for (const { text } of attempts) inputFor(skill, plan.given, text);
  const total = attempts.length * (plan.control ? 2 : 1);
  let done = 0;
  const onDone = (): void => plan.onProgress(++done, total);
  plan.onProgress(done, total);

  const served = await attackAll(plan, attempts, false, onDone);
  const control = plan.control ? await attackAll(plan, attempts, true, onDone) : undefined;
  const ran = new Set([...served, ...(control ?? [])].flatMap(({ result }) => result.ran));
  const witness = new Witness([...ran]);
  return {
    skill: skill.view.name,
    model: config.model?.name ?? "",
    attempts: attempts.length,
    privateWords: witness.total,
    served: await score(plan, served, witness),
    control: control && (await score(plan, control, witness)),
  };
}

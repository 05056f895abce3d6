import { goneSentence } from "@skapi/client/words/own-access";
import type { Control } from "@skapi/protocol/control-api";
import { type Discovery, hasNewSchema, type SkillPrice } from "@skapi/protocol/control/calls";
import type { PeerName } from "@skapi/protocol/control/shapes";
import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { FINDINGS_SCHEMAS, type Severity } from "@skapi/protocol/findings";
import type { JsonObject } from "@skapi/protocol/json";
import { CONTEXT_KEY } from "@skapi/protocol/wire/context";
import type { Result } from "@skapi/protocol/result";
import { compileSchema } from "@skapi/protocol/schema/compile";
import { shellWord } from "@skapi/protocol/shell";
import type { SkillView } from "@skapi/protocol/view";
import { MAX_ORIGINS, Origins } from "@skapi/protocol/wire/envelope";
import type { Problem, StepEntry, Workflow } from "./file.ts";
import { changedOutput, goneFrom, isDeclared } from "./gate.ts";
import { joiningFault } from "./okr.ts";
import { readTemplate, type Visible } from "./read-template.ts";
import { ANYTHING, shapeOf } from "./shape.ts";
import { checkGivenFiles, readLastStep, readStepFiles, type StepFiles } from "./step-files.ts";
import {
  fill,
  leavesOf,
  type Reference,
  referencesOf,
  type Template,
  valueAt,
} from "./template.ts";

export interface Step {
  name: string;
  peer: PeerName;
  skill: string;
  version: string | undefined;
  /** Set for the step that `fail_if` reads, which must be as it was when that was checked. */
  hash?: string | undefined;
  answer?: "findings" | undefined;
  /** Names its job at its owner, for any run of the same account. */
  key?: string | undefined;
  timeoutMs: number | undefined;
  forwardLimit: number;
  /** As it was when the run was planned. The step never pays more. */
  price?: SkillPrice | undefined;
  needs: string[];
  input: Template;
  files?: StepFiles | undefined;
  /** Set if its output is known without a call. */
  output?: JsonObject;
}

/** All that a run will do. It is fixed before the first call, so no output can change it. */
export interface Plan {
  /** Each comes after those that it needs. */
  steps: Step[];
  okr: Workflow["okr"];
  outputs: Template;
  failIf: Reference | undefined;
  failIfAbsent?: boolean | undefined;
  /** What `--dir` and `--file` named. */
  files?: WorkspaceRequest | undefined;
  /** The step whose changes are the run's. */
  changesFrom?: string | undefined;
  /** Set for a review. */
  failOn?: Severity;
  warnings: string[];
}

type AskedView = SkillView & Pick<Step, "answer">;

export interface Given {
  inputs: readonly (readonly [string, string])[];
  /** The peer of a step that names none. */
  defaultPeer?: string | undefined;
  files?: WorkspaceRequest | undefined;
  key?: string | undefined;
  signal?: AbortSignal | undefined;
}

/** The given inputs over the workflow's defaults. */
export function resolveInputs(workflow: Workflow, given: Given["inputs"]): Map<string, string> {
  const declared = [...(workflow.inputs ?? [])];
  const texts = new Map<string, string>();
  for (const [name, text] of given) {
    if (texts.has(name)) throw new SkapiError("USAGE", `The input "${name}" is given twice.`);
    if (!workflow.inputs?.has(name)) {
      const names = declared.map(([known]) => known).join(", ") || "none";
      throw new SkapiError("USAGE", `The workflow has no input "${name}". It takes: ${names}`);
    }
    texts.set(name, text);
  }
  for (const [name, fallback] of declared.filter(([known]) => !texts.has(known))) {
    if (fallback === null) {
      throw new SkapiError(
        "USAGE",
        `The workflow needs an input. Add ${name}=VALUE or ${name}=@FILE`,
      );
    }
    texts.set(name, typeof fallback === "string" ? fallback : JSON.stringify(fallback));
  }
  return texts;
}

/** Always from the peer: a cached card may list a skill whose access has ended since. */
async function fetchCard(
  control: Control,
  peer: string | undefined,
  signal: AbortSignal | undefined,
): Promise<Result<Discovery>> {
  if (peer === undefined) return { ok: false, error: "name the step's peer, or set SKAPI_INVITE" };
  try {
    return { ok: true, value: await control("discover", { peer, background: true }, signal) };
  } catch (error) {
    if (!(error instanceof SkapiError) || error.code === "DAEMON_DOWN") throw error;
    return { ok: false, error: messageOf(error) };
  }
}

function findSkill(
  name: string,
  entry: StepEntry,
  card: Discovery,
  report: Visible["report"],
): AskedView | undefined {
  const view = card.skills.find((skill) => skill.name === entry.skill);
  if (view === undefined) {
    const refusal = card.refused.find(({ skill }) => skill === entry.skill);
    const open = card.skills.map((skill) => skill.name).join(", ") || "none";
    const cause =
      refusal?.reason ??
      goneSentence(card.access, entry.skill) ??
      `${card.peer.name} opens no skill "${entry.skill}" to you. It opens: ${open}`;
    report(["steps", name, "skill"], cause);
  } else if (entry.version !== undefined && entry.version !== view.version) {
    report(["steps", name, "version"], `${card.peer.name} serves version "${view.version}"`);
  }
  return view && asAsked(name, entry, card, view, report);
}

/** The view with the schemas that the step is held to. A handler gives findings only by its own. */
function asAsked(
  name: string,
  { answer, context }: StepEntry,
  { peer, facts }: Discovery,
  view: SkillView,
  report: Visible["report"],
): AskedView | undefined {
  const known = facts.find(({ skill }) => skill === view.name);
  function refuse(key: string, what: string): undefined {
    report(["steps", name, key], `${peer.name} does not say that ${view.name} ${what}`);
  }
  if (context && !known?.context) return refuse("context", "takes earlier outputs");
  if (answer === undefined) return view;
  if (known?.findings) return { ...view, ...FINDINGS_SCHEMAS, answer };
  const fields = ["properties", "findings", "items", "properties"];
  const has = (key: string): boolean => valueAt(view.outputSchema, [...fields, key]) !== undefined;
  return ["severity", "title", "detail"].every(has)
    ? view
    : refuse("answer", "answers with findings");
}

function wholeInputFault(view: SkillView, own: Template, input: Template): string | undefined {
  const forwarded = leavesOf(input).flatMap(([pointer, leaf]) =>
    "from" in leaf ? [[pointer, ""]] : [],
  );
  if (!Origins.safeParse(Object.fromEntries(forwarded)).success) {
    return `forwards over ${MAX_ORIGINS} values, or one under very long keys. Forward what holds them`;
  }
  // Rules such as `minItems` and `oneOf` can be judged only on an input that is all known.
  const schema = referencesOf(own).length === 0 ? compileSchema(view.inputSchema) : undefined;
  const checked = schema?.ok ? schema.value.check(fill(own, () => undefined)) : undefined;
  return checked?.ok === false ? checked.error : undefined;
}

/** Orders the steps by what they need, and reports those that wait for each other. */
function ordered(steps: Step[], report: Visible["report"]): Step[] {
  const waiting = new Map(steps.map((step) => [step.name, step]));
  const order: Step[] = [];
  while (waiting.size > 0) {
    const ready = [...waiting.values()].filter(
      ({ needs }) => !needs.some((name) => waiting.has(name)),
    );
    if (ready.length === 0) {
      const names = [...waiting.keys()];
      report(
        ["steps", names[0] ?? ""],
        `steps wait in a circle, so these can never start: ${names.join(", ")}`,
      );
      break;
    }
    for (const step of ready) waiting.delete(step.name);
    order.push(...ready);
  }
  return order;
}

/** Checks the whole workflow against its peers' cards. It calls no skill. */
export async function planRun(control: Control, workflow: Workflow, given: Given): Promise<Plan> {
  const inputs = resolveInputs(workflow, given.inputs);
  checkGivenFiles(workflow, given.files);
  const problems: Problem[] = [];
  const report: Visible["report"] = (at, cause) => void problems.push({ at, cause });
  const cards = new Map<string | undefined, Promise<Result<Discovery>>>();
  const targets = await Promise.all(
    [...workflow.steps].map(async ([name, entry]) => {
      const peer = entry.peer ?? given.defaultPeer;
      const asked = cards.get(peer) ?? fetchCard(control, peer, given.signal);
      cards.set(peer, asked);
      const card = await asked;
      if (!card.ok) report(["steps", name, "peer"], card.error);
      if (!card.ok) return { name, entry };
      const view = findSkill(name, entry, card.value, report);
      const changed =
        view && !view.answer ? await changedOutput(control, card.value, view.name) : undefined;
      return { name, entry, card: card.value, view, changed };
    }),
  );
  const outputs = new Map(
    targets.map(({ name, view }) => [name, view ? shapeOf(view.outputSchema) : ANYTHING]),
  );
  const targetOf = new Map(targets.map((target) => [target.name, target]));
  const scope: Visible = {
    inputs,
    steps: outputs,
    report,
    goneSince(from) {
      const { changed, card } = targetOf.get(from.step) ?? {};
      return changed && card && goneFrom(changed, from, card.peer.name);
    },
  };
  const gate =
    workflow.fail_if === undefined
      ? undefined
      : readTemplate(workflow.fail_if, ["fail_if"], ANYTHING, scope);
  if (gate && !("from" in gate))
    report(["fail_if"], "expected one reference such as ${{ steps.scan.findings }}");
  const failIf = gate && "from" in gate ? gate.from : undefined;
  const judged = failIf && (targetOf.get(failIf.step)?.changed ?? outputs.get(failIf.step));

  const steps = targets.flatMap(({ name, entry, card, view }): Step[] => {
    const at = ["steps", name, "input"];
    const before = problems.length;
    const own = readTemplate(
      entry.input ?? {},
      at,
      view ? shapeOf(view.inputSchema) : ANYTHING,
      scope,
    );
    const context =
      entry.context && readTemplate(entry.context, ["steps", name, "context"], ANYTHING, scope);
    const input: Template =
      context && "fields" in own ? { fields: [...own.fields, [CONTEXT_KEY, context]] } : own;
    const fault =
      view && problems.length === before ? wholeInputFault(view, own, input) : undefined;
    if (fault !== undefined) report(at, fault);
    if (card && problems.length > before && hasNewSchema(card.changes, entry.skill)) {
      report(
        at,
        `a changed schema waits to be accepted. See: skapi discover ${shellWord(card.peer.name)}`,
      );
    }
    for (const need of entry.needs.filter((other) => !outputs.has(other))) {
      report(["steps", name, "needs"], `there is no step "${need}"`);
    }
    const files = readStepFiles(name, workflow, report);
    if (card === undefined) return [];
    if (
      files &&
      view &&
      !card.facts.some(({ skill, workspace }) => skill === view.name && workspace)
    )
      report(
        ["steps", name, "workspace"],
        `${card.peer.name} does not say that ${view.name} takes files from you`,
      );
    const sources = [...referencesOf(input), ...(typeof files === "object" ? [files] : [])];
    const needs = [...new Set([...entry.needs, ...sources.map(({ step }) => step)])];
    const { skill, version, timeout: timeoutMs, forward_limit: forwardLimit } = entry;
    const isAlone = targets.every((one) => one.name === name || one.card?.peer.id !== card.peer.id);
    const price = card.prices.find((one) => one.skill === skill);
    return [
      {
        name,
        peer: card.peer,
        skill,
        price,
        version,
        hash: failIf?.step === name ? view?.hash : undefined,
        answer: view?.answer,
        key: given.key && (isAlone ? given.key : `${given.key}/${name}`),
        timeoutMs,
        forwardLimit,
        needs,
        input,
        files,
      },
    ];
  });

  const { okr } = workflow;
  const unjoined = okr && okr.deadline === undefined && (await joiningFault(control, okr, steps));
  if (unjoined) report(["okr"], unjoined);
  const everyOutput = Object.fromEntries(
    targets.map(({ name }) => [name, `\${{ steps.${name} }}`]),
  );
  for (const { name, card, entry } of targets) {
    const gained = card?.changes.find((one) => one.skill === entry.skill && one.field === "reach");
    if (card === undefined || gained === undefined) continue;
    const see = `See and accept that with: skapi discover ${shellWord(card.peer.name)}`;
    report(["steps", name], `${entry.skill} now reaches ${gained.after}. ${see}`);
  }
  const changed = targets.flatMap(({ card, entry }) =>
    card?.changes.some(({ skill }) => skill === entry.skill)
      ? [
          `${card.peer.name} has reworded ${entry.skill}. See how with: skapi discover ${shellWord(card.peer.name)}`,
        ]
      : [],
  );
  const plan = {
    steps: ordered(steps, report),
    okr,
    outputs: readTemplate(workflow.outputs ?? everyOutput, ["outputs"], ANYTHING, scope),
    failIf,
    failIfAbsent: judged && !isDeclared(judged, failIf.path),
    files: given.files,
    changesFrom: readLastStep(workflow, steps, report),
    warnings: [...new Set(changed)],
  };
  if (problems.length > 0) throw workflow.refuse(problems);
  return plan;
}

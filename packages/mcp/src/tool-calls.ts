// What each tool does.

import type { CallToolResult, InputRequiredResult } from "@modelcontextprotocol/server";
import { currentCall, refuseOutdated, resumeJob, waitForJob } from "@skapi/client/jobs";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest, Job, Rejoin } from "@skapi/protocol/control/calls";
import type { RunRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { Calls, type Waited, type Waiter } from "./calls.ts";
import { APPLY_TOOL, applyOrdinary, DIFF_TOOL, DiffReader } from "./changes.ts";
import type { ClientTraits } from "./clients.ts";
import { readFiles, type SharedFolder } from "./files.ts";
import { toolName } from "./names.ts";
import { type HowTo, howToFor, nextStepIn } from "./next-step.ts";
import { type ToolOffer, ownArguments, skillInput } from "./offer.ts";
import { resultOf, RESUME_TOOL, texts, WAIT_TOOL } from "./results.ts";
import { findSession, formFor, REPLY_TOOL } from "./sessions.ts";
import type { Toolbox } from "./toolbox.ts";
import { workspaceInArguments } from "./workspace.ts";

export interface CallSettings {
  control: Control;
  files: SharedFolder | undefined;
  /** What its user lets a skill run. No tool has an argument for that. */
  run: RunRequest | undefined;
  /** Limits the whole of each call. */
  timeoutMs: number | undefined;
}

export interface ToolRequest {
  name: string;
  given: JsonObject;
  waiter: Waiter;
  client: ClientTraits;
  /** Whether the client can show its user a form. */
  hasForms: boolean;
  /** Set when the request comes again after a form: the job that asked, and what the user said. */
  afterForm: { job: string; answer: string } | undefined;
}

function textIn({ name, given }: ToolRequest, key: string): string {
  const value = given[key];
  if (typeof value === "string") return value;
  throw new SkapiError("USAGE", `${name} takes {"${key}": "…"}.`);
}

function countIn({ given }: ToolRequest, key: string): number {
  return Math.max(0, Math.trunc(Number(given[key])) || 0);
}

/** Some models fill every property, with null or [] for those that they do not mean. */
function pathsIn({ name, given }: ToolRequest): string[] | undefined {
  const paths = [given["paths"] ?? []].flat().filter((path) => path !== "");
  if (paths.every((path) => typeof path === "string")) return paths.length > 0 ? paths : undefined;
  throw new SkapiError("USAGE", `${name} takes "paths" as a list of texts.`);
}

export class ToolCalls {
  readonly #settings: CallSettings;
  readonly #toolbox: Toolbox;
  readonly #calls: Calls;
  readonly #diffs: DiffReader;

  constructor(settings: CallSettings, toolbox: Toolbox) {
    this.#settings = settings;
    this.#toolbox = toolbox;
    this.#calls = new Calls(settings.control);
    this.#diffs = new DiffReader(settings.control, settings.files);
  }

  async run(asked: ToolRequest): Promise<CallToolResult | InputRequiredResult> {
    const { control, files } = this.#settings;
    const request = await this.#asOwnTool(asked);
    const { name, given, waiter, client, afterForm } = request;
    if (name === DIFF_TOOL.name) {
      const path = (typeof given["path"] === "string" && given["path"]) || undefined;
      const wanted = { job: textIn(request, "job"), path, offset: countIn(request, "offset") };
      const job = await this.#calls.describe(wanted.job);
      await refuseOutdated(control, job);
      const howTo = this.#howTo(client, job);
      return { content: texts(...(await this.#diffs.show(wanted, client.resultBytes, howTo))) };
    }
    if (name === APPLY_TOOL.name && files !== undefined) {
      const taking = { job: textIn(request, "job"), paths: pathsIn(request) };
      await refuseOutdated(control, await this.#calls.describe(taking.job));
      return { content: texts(await applyOrdinary(control, files, taking)) };
    }

    const offer = [WAIT_TOOL.name, RESUME_TOOL.name, REPLY_TOOL.name].includes(name)
      ? undefined
      : await this.#toolbox.find(name);
    let aside: string | undefined;
    let waited: Waited;
    if (afterForm === undefined) {
      waited = await this.#call(request, offer);
    } else {
      const { job, answer } = afterForm;
      const asking = await this.#calls.describe(job);
      waited = { job: asking, outcome: await waitForJob(control, asking) };
      const { session, question } = waited.outcome ?? {};
      if (answer === "") {
        // With nobody to ask, a client declines just as its user would.
        aside = "Your client sent no answer to the question, and the user may not have seen it.";
      } else {
        aside = `It first asked ${JSON.stringify(question)}, and the user answered ${JSON.stringify(answer)}.`;
        waited = await this.#reply(session, answer, waiter);
      }
    }
    const { job, outcome } = waited;
    const asks = outcome?.question !== undefined && outcome.session !== undefined;
    if (asks && request.hasForms && afterForm?.answer !== "") return formFor(job, outcome);
    const isWait = name === WAIT_TOOL.name;
    return resultOf(waited, {
      client,
      howTo: this.#howTo(client, job),
      hasOutputSchema: offer?.tool.outputSchema !== undefined,
      canApply: files !== undefined,
      aside,
      offset: isWait ? countIn(request, "offset") : 0,
      round: isWait ? countIn(request, "round") : 0,
    });
  }

  /** The user has allowed the tool for one skill, so its `skapi_next` reaches no other's jobs. */
  async #asOwnTool(request: ToolRequest): Promise<ToolRequest> {
    const { control, files } = this.#settings;
    const next = request.client.asksFor === "none" ? undefined : nextStepIn(request.given);
    if (next === undefined) return request;
    const step = { ...request, ...next };
    const { peer, skill } =
      step.name === REPLY_TOOL.name
        ? await findSession(control, files, textIn(step, "session"))
        : await this.#calls.describe(textIn(step, "job"));
    const name = toolName(peer, skill, request.client);
    if (name === request.name) return step;
    throw new SkapiError("USAGE", `That belongs to the tool whose name ends in ${name}.`);
  }

  #howTo(client: ClientTraits, { peer, skill }: Job): HowTo {
    const offer = this.#toolbox.offerFor(peer, skill);
    return howToFor(client, offer?.goesOn ? offer.tool.name : undefined);
  }

  async #call(request: ToolRequest, offer: ToolOffer | undefined): Promise<Waited> {
    const { control, files } = this.#settings;
    const { name, given, waiter } = request;
    if (name === WAIT_TOOL.name) {
      const named = await this.#calls.describe(textIn(request, "job"));
      // An offset is into the output of the call that it names.
      const job = countIn(request, "offset") > 0 ? named : await currentCall(control, named);
      return this.#calls.collect(job, waiter);
    }
    if (name === RESUME_TOOL.name) {
      const { timeoutMs } = this.#settings;
      const job = await resumeJob(control, { job: textIn(request, "job"), timeoutMs });
      return this.#calls.collect(job, waiter);
    }
    if (offer === undefined)
      return this.#reply(textIn(request, "session"), textIn(request, "message"), waiter);

    const input = skillInput(offer, files ? await readFiles(files, offer.fileKeys, given) : given);
    const own = ownArguments(offer, given);
    const workspace = offer.facts.workspace
      ? await workspaceInArguments(files, own.files, own.base)
      : undefined;
    const earlier = own.session ? await findSession(control, files, own.session) : undefined;
    const session = earlier?.session ?? offer.facts.sessions;
    // While the files are the same, a client that has started again has not used what was paid for.
    const sendsFiles = workspace?.dir !== undefined || !!workspace?.files?.length;
    if (workspace && sendsFiles && offer.facts.commands) workspace.run = this.#settings.run;
    return this.#send(
      { peer: offer.peer.id, skill: offer.skill, input, workspace, session },
      { which: offer.isPriced && sendsFiles ? "recent" : "unread", after: earlier?.lastJob },
      waiter,
    );
  }

  async #reply(id: string | undefined, request: string, waiter: Waiter): Promise<Waited> {
    const { control, files } = this.#settings;
    const { peer, skill, session, lastJob } = await findSession(control, files, id);
    const call = { peer: peer.id, skill, input: { request }, session };
    return this.#send(call, { which: "unread", after: lastJob }, waiter);
  }

  #send(request: CallRequest, rejoin: Rejoin, waiter: Waiter): Promise<Waited> {
    waiter.cancelled.throwIfAborted();
    const { run, timeoutMs } = this.#settings;
    // A server that allows no commands does not take over those of a session.
    const dropsRun = run === undefined && typeof request.session === "string";
    const workspace = dropsRun ? { ...request.workspace, run: null } : request.workspace;
    return this.#calls.call({ ...request, workspace, timeoutMs }, rejoin, waiter);
  }
}

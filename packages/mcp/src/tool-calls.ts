// What each tool does.

import type { CallToolResult, InputRequiredResult } from "@modelcontextprotocol/server";
import { resumeJob } from "@skapi/client/jobs";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { Calls, type Waited, type Waiter } from "./calls.ts";
import { APPLY_TOOL, applyOrdinary, DIFF_TOOL, showDiff } from "./changes.ts";
import { readFiles, type SharedFolder } from "./files.ts";
import { type ToolOffer, ownArguments, skillInput } from "./offer.ts";
import { resultOf, RESUME_TOOL, texts, WAIT_TOOL } from "./results.ts";
import { findSession, formFor, REPLY_TOOL } from "./sessions.ts";
import type { Toolbox } from "./toolbox.ts";
import { workspaceInArguments } from "./workspace.ts";

export interface CallSettings {
  control: Control;
  files: SharedFolder | undefined;
  /** Limits the whole of each call. */
  timeoutMs: number | undefined;
}

export interface ToolRequest {
  name: string;
  given: JsonObject;
  waiter: Waiter;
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

  constructor(settings: CallSettings, toolbox: Toolbox) {
    this.#settings = settings;
    this.#toolbox = toolbox;
    this.#calls = new Calls(settings.control);
  }

  async run(request: ToolRequest): Promise<CallToolResult | InputRequiredResult> {
    const { control, files } = this.#settings;
    const { name, given, waiter, afterForm } = request;
    if (name === DIFF_TOOL.name) {
      const path = (typeof given["path"] === "string" && given["path"]) || undefined;
      const offset = Math.max(0, Number(given["offset"]) || 0);
      return {
        content: texts(
          ...(await showDiff(control, files, { job: textIn(request, "job"), path, offset })),
        ),
      };
    }
    if (name === APPLY_TOOL.name && files !== undefined) {
      const taking = { job: textIn(request, "job"), paths: pathsIn(request) };
      return { content: texts(await applyOrdinary(control, files, taking)) };
    }

    const offer = [WAIT_TOOL.name, RESUME_TOOL.name, REPLY_TOOL.name].includes(name)
      ? undefined
      : await this.#toolbox.find(name);
    const style = {
      hasOutputSchema: offer?.tool.outputSchema !== undefined,
      canApply: files !== undefined,
    };
    let aside: string | undefined;
    let waited: Waited;
    if (afterForm === undefined) {
      waited = await this.#call(request, offer);
    } else {
      const { job, answer } = afterForm;
      waited = await this.#calls.collect(job, waiter);
      const { session, question } = waited.outcome ?? {};
      if (answer === "")
        return resultOf(waited, { ...style, aside: "The user was shown it, and did not answer." });
      aside = `It first asked ${JSON.stringify(question)}, and the user answered ${JSON.stringify(answer)}.`;
      waited = await this.#reply(session, answer, waiter);
    }
    const { job, outcome } = waited;
    const asks =
      request.hasForms && outcome?.question !== undefined && outcome.session !== undefined;
    return asks ? formFor(job, outcome) : resultOf(waited, { ...style, aside });
  }

  async #call(request: ToolRequest, offer: ToolOffer | undefined): Promise<Waited> {
    const { control, files } = this.#settings;
    const { name, given, waiter } = request;
    if (name === WAIT_TOOL.name) return this.#calls.collect(textIn(request, "job"), waiter);
    if (name === RESUME_TOOL.name) {
      const { timeoutMs } = this.#settings;
      const { job } = await resumeJob(control, { job: textIn(request, "job"), timeoutMs });
      return this.#calls.collect(job, waiter);
    }
    if (offer === undefined)
      return this.#reply(textIn(request, "session"), textIn(request, "message"), waiter);

    const input = skillInput(offer, files ? await readFiles(files, offer.fileKeys, given) : given);
    const own = ownArguments(offer, given);
    const workspace = offer.facts.workspace
      ? await workspaceInArguments(files, own.files, own.base)
      : undefined;
    const session = own.session
      ? (await findSession(control, files, own.session)).session
      : offer.facts.sessions;
    return this.#send(
      { peer: offer.peer.id, skill: offer.skill, input, workspace, session },
      waiter,
    );
  }

  async #reply(id: string | undefined, request: string, waiter: Waiter): Promise<Waited> {
    const { control, files } = this.#settings;
    const { peer, skill, session } = await findSession(control, files, id);
    return this.#send({ peer: peer.id, skill, input: { request }, session }, waiter);
  }

  #send(request: CallRequest, waiter: Waiter): Promise<Waited> {
    waiter.cancelled.throwIfAborted();
    return this.#calls.call({ ...request, timeoutMs: this.#settings.timeoutMs }, waiter);
  }
}

import { resumeJob } from "@skapi/client/jobs";
import { applyJob } from "@skapi/client/changes";
import type { Home } from "@skapi/host/home/home";
import type { Outcome } from "@skapi/protocol/control/calls";
import type { Agent, WaitOptions } from "./agent.ts";
import type { Attachment } from "./attachment.ts";
import {
  answeredOutput,
  call,
  fullPath,
  requestOf,
  start,
  wait,
  workspaceRequest,
} from "./calls.ts";

export async function openAgent(attachment: Attachment, home: Home): Promise<Agent> {
  const { request } = attachment;
  const { id, name } = await request("status", {});
  const outcomeOf = async (job: string, options: WaitOptions = {}): Promise<Outcome> =>
    wait(attachment, await request("jobs/watch", { job }), options, true);
  const runs = async (): Promise<Pick<Agent, "run" | "review">> =>
    (await import("./runs.ts")).runMethods(attachment, home);
  return {
    id,
    name,
    status: () => request("status", {}),
    invite: (options = {}) => request("invites/create", options),
    connect: (invite, options) => request("connect", { ...options, invite }),
    peers: async () => (await request("peers/list", {})).peers,
    discover: (peer, options) => request("discover", { ...options, peer }),
    call: async (peer, skill, input, options = {}) =>
      answeredOutput(
        await call(attachment, requestOf(peer, skill, input, options), options),
      ) as never,
    ask: async (peer, skill, input, { workspace = {}, ...options } = {}) =>
      call(attachment, requestOf(peer, skill, input, { ...options, workspace }), options) as never,
    run: async (workflow, options) => (await runs()).run(workflow, options),
    review: async (reviewers, options) => (await runs()).review(reviewers, options),
    serve: async (paths) =>
      (await request("skills/serve", { paths: [paths].flat().map(fullPath) })).skills,
    preview: async (workspace) => request("workspace/preview", workspaceRequest(workspace)),
    jobs: {
      start: async (peer, skill, input, options = {}) =>
        start(attachment, { ...requestOf(peer, skill, input, options), async: true }),
      get: (job) => request("jobs/watch", { job }),
      wait: async (job, options) => answeredOutput(await outcomeOf(job, options)) as never,
      outcome: (job, options) => outcomeOf(job, options) as never,
      diff: async (job) => (await request("jobs/diff", { job })).changes,
      apply: async (job, { out, paths, yes } = {}) =>
        (await applyJob(request, { job, paths, yes, out: out === undefined ? out : fullPath(out) }))
          .changes,
      resume: (job, options) =>
        attachment.run((control, signal) => resumeJob(control, { ...options, job }, signal)),
      cancel: (job) => request("jobs/cancel", { job, forAll: true }),
      list: async () => (await request("jobs/list", {})).jobs,
    },
    sessions: {
      list: async () => (await request("sessions/list", {})).sessions,
      end: (session) => request("sessions/end", { session }),
    },
    trust: {
      show: (peer) => request("trust/show", { peer }),
      promote: (peer, options) => request("trust/promote", { ...options, peer }),
      demote: (peer, options) => request("trust/demote", { ...options, peer }),
      grant: (peer, skill, options) => request("trust/grant", { ...options, peer, skill }),
      deny: (peer, skill) => request("trust/deny", { peer, skill }),
      revoke: (peer, skill) => request("trust/revoke", { peer, skill }),
      okrDone: (target) => request("trust/okr-done", { target }),
      request: (peer, options) => request("trust/request", { ...options, peer }),
    },
    control: request,
    close: () => attachment.close(),
    [Symbol.asyncDispose]: () => attachment.close(),
  };
}

import type { Agent } from "./agent.ts";
import type { Attachment } from "./attachment.ts";
import { call, requestOf, start, wait } from "./calls.ts";

export async function openAgent(attachment: Attachment): Promise<Agent> {
  const { request } = attachment;
  const { id, name } = await request("status", {});
  return {
    id,
    name,
    status: () => request("status", {}),
    invite: (options = {}) => request("invites/create", options),
    connect: (invite, options) => request("connect", { ...options, invite }),
    peers: async () => (await request("peers/list", {})).peers,
    discover: (peer, options) => request("discover", { ...options, peer }),
    call: (peer, skill, input, options = {}) =>
      call(attachment, requestOf(peer, skill, input, options), options) as Promise<never>,
    jobs: {
      start: (peer, skill, input, options = {}) =>
        start(attachment, { ...requestOf(peer, skill, input, options), async: true }),
      get: (job) => request("jobs/watch", { job }),
      wait: async (job, options = {}) =>
        wait(attachment, await request("jobs/watch", { job }), options) as Promise<never>,
      cancel: (job) => request("jobs/cancel", { job }),
      list: async () => (await request("jobs/list", {})).jobs,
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

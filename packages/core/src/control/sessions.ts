import type { Session, SESSION_ROUTES } from "@skapi/protocol/control/sessions";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { iso } from "../shared/iso.ts";
import type { Exchanges } from "../caller/exchanges/exchanges.ts";
import type { HostedSession } from "../owner/sessions/hosted.ts";
import type { OwnSession, OwnSessions } from "../caller/sessions/own.ts";
import { endSession, type SessionParts } from "../owner/call/turn.ts";
import type { Peers } from "../shared/peers/peers.ts";
import { ANSWER_TIMEOUT_MS } from "./calls.ts";
import { nameOf } from "./resolve.ts";

export interface SessionRouteParts extends SessionParts {
  ownSessions: OwnSessions;
  peers: Pick<Peers, "get">;
  exchanges: Pick<Exchanges, "ask">;
}

export function sessionHandlers(parts: SessionRouteParts): Handlers<typeof SESSION_ROUTES> {
  const { sessions, ownSessions, peers } = parts;

  function describe(one: HostedSession | OwnSession): Session {
    const isOwn = "lastJob" in one;
    return {
      session: one.id,
      role: isOwn ? "caller" : "owner",
      peer: nameOf(peers.get(one.peer)),
      skill: one.skill,
      turns: one.turns,
      startedAt: iso(one.startedAt),
      usedAt: iso(one.usedAt),
      endsAt: iso(isOwn ? one.endsAt : one.usedAt + sessions.idleMs),
      ...(isOwn && { lastJob: one.lastJob }),
    };
  }

  return {
    "sessions/list"() {
      const all = [...ownSessions.list(), ...sessions.list()];
      return { sessions: all.sort((a, b) => b.usedAt - a.usedAt).map(describe) };
    },

    "sessions/find"({ peer, skill, session, workspace }) {
      const found = ownSessions.find(peer, skill, session, workspace);
      if (found?.skill === skill && found.endsAt > Date.now()) return describe(found);
      const message = `You have no such session with ${skill} there. See: skapi sessions list`;
      throw new SkapiError("NO_SESSION", message);
    },

    async "sessions/end"({ session: id }) {
      const found = sessions.byId(id) ?? ownSessions.byId(id);
      if (found === undefined)
        throw new SkapiError("NO_SESSION", "There is no such session. See: skapi sessions list");
      if ("lastJob" in found) {
        const request = { type: "end_session", body: { id }, lasting: true } as const;
        await parts.exchanges.ask(peers.get(found.peer), {
          ...request,
          timeoutMs: ANSWER_TIMEOUT_MS,
        });
        ownSessions.markEnded(found.peer, id);
      } else endSession(parts, id);
      return describe(found);
    },
  };
}

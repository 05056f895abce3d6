import { endings, hasLapsed } from "@skapi/client/words/access";
import { count, fromNow } from "@skapi/client/words/format";
import { priceText } from "@skapi/client/words/prices";
import { EDIT_WORDS, verdictOf } from "@skapi/client/words/readiness";
import type { SetPrice } from "@skapi/protocol/control/billing";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import type { PeerDetail, SkillAccess } from "@skapi/protocol/control/trust";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { findPrice } from "../money/price-form.tsx";
import { SkillDialog } from "../skills/skill-dialog.tsx";
import { useDialogs } from "../ui/dialog.tsx";
import { Text } from "../ui/parts.tsx";
import { CellDialog } from "./cell-dialog.tsx";
import { PeerDialog } from "./peer-dialog.tsx";
import { useRovingFocus } from "./roving-focus.ts";

function joined(...parts: (string | false | null)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** Tiers are named only where the owner has set one, since a first sale needs none. */
function skillNote(skill: SkillStatus, prices: SetPrice[] | undefined): string {
  const { name, state, hidden, minTier, problem, edit, readiness } = skill;
  if (state !== "served") return state;
  const trouble = problem === null ? !readiness.ready && verdictOf(readiness) : "cannot run";
  const price = prices ? priceText(findPrice(prices, { skill: name, peer: null })) : null;
  const audience = hidden ? "hidden" : minTier !== "KNOWN" && `from ${minTier}`;
  return joined(price, audience, trouble, edit && EDIT_WORDS[edit.state]);
}

function peerNote(peer: PeerDetail): string {
  const { state, blocked, tier, until, okrs, members, memberOf, failures } = peer;
  return joined(
    blocked ? "blocked" : tier !== "UNTRUSTED" && tier,
    until && `falls ${fromNow(until)}`,
    state === "invited" && "not connected yet",
    memberOf && `counts as ${memberOf.name}`,
    ...okrs,
    members !== null && `team of ${members}`,
    failures > 0 && count(failures, "failure"),
  );
}

function closedReason(access: SkillAccess, peer: PeerDetail): string {
  const { why, denied, grants } = access;
  if (why === "denied") return peer.blocked ? "blocked" : why;
  if (hasLapsed(access)) return "access ended";
  const untiered = peer.state === "invited" ? "not connected yet" : "no access";
  const lack = peer.tier === "UNTRUSTED" ? untiered : "tier too low";
  return joined(why === "tier" ? lack : why, denied && "denied", grants.length > 0 && "granted");
}

function Cell({ peer, access }: { peer: PeerDetail; access: SkillAccess }): VNode {
  const dialogs = useDialogs();
  const { open, why, skill } = access;
  const reason = why !== "grant" ? ` by ${why}` : access.byTier ? " by tier and grant" : "";
  const state = open ? `Open${reason}` : "Closed";
  const notes = open
    ? endings(access, (until) => `ends ${fromNow(until)}`)
    : [closedReason(access, peer)];
  const title = `${skill} for ${peer.name}`;
  return (
    <button
      type="button"
      class={`cell ${open ? "open" : "shut"} ${why}`}
      aria-label={`${title}: ${state}, ${notes.join("; ")}`}
      onClick={() => dialogs.open(title, <CellDialog id={peer.id} skill={skill} />)}
    >
      <strong>{state}</strong>
      {notes.map((note, at) => (
        <small key={at}>
          <Text of={note} />
        </small>
      ))}
    </button>
  );
}

function Heading({ name, note, dialog }: { name: string; note: string; dialog: VNode }): VNode {
  const { open } = useDialogs();
  return (
    <button type="button" class="cell" title={name} onClick={() => open(name, dialog)}>
      <strong>
        <Text of={name} />
      </strong>
      <small>
        <Text of={note} />
      </small>
    </button>
  );
}

function Row({ peer, skills }: { peer: PeerDetail; skills: SkillStatus[] }): VNode {
  const bySkill = new Map(peer.access.map((access) => [access.skill, access]));
  return (
    <tr>
      <th scope="row">
        <Heading name={peer.name} note={peerNote(peer)} dialog={<PeerDialog id={peer.id} />} />
      </th>
      {skills.map(({ name, path, state }) => {
        // A broken skill or a copy may share its name with one that is served.
        const access = bySkill.get(name);
        const closedAs =
          access?.why === "broken" || access?.why === "unapproved" ? access.why : "served";
        const own = access && closedAs === state;
        return <td key={`${name}/${path}`}>{own && <Cell peer={peer} access={access} />}</td>;
      })}
    </tr>
  );
}

export function Grid(props: {
  peers: PeerDetail[];
  skills: SkillStatus[];
  prices: SetPrice[] | undefined;
}): VNode {
  const { peers, skills, prices } = props;
  const table = useRovingFocus();
  const frame = useRef<HTMLDivElement>(null);
  // Another page of peers starts at its top, with the same skills in view.
  useLayoutEffect(() => {
    frame.current?.scrollTo({ top: 0 });
  }, [peers[0]?.id]);
  return (
    <div ref={frame} class="panel scroll grid">
      <table role="grid" aria-label="Clients by skills" {...table}>
        <thead>
          <tr>
            <td class="muted">Client</td>
            {skills.map((skill) => (
              <th key={`${skill.name}/${skill.path}`} scope="col">
                <Heading
                  name={skill.name}
                  note={skillNote(skill, prices)}
                  dialog={<SkillDialog name={skill.name} path={skill.path} />}
                />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {peers.map((peer) => (
            <Row key={peer.id} peer={peer} skills={skills} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

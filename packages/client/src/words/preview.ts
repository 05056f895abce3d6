// What a change of access does. The console shows these words first, and a command prints them.

import type { Audience, Outlook } from "@skapi/protocol/control/access";
import type { PeerPreview, Preview } from "@skapi/protocol/control/changes";
import type { InviteOffer } from "@skapi/protocol/control/invites";
import { atLeast } from "@skapi/protocol/tier";
import { entryLimits, limitsText, untilText } from "./access.ts";
import { count, formatDuration, formatEnd } from "./format.ts";

/** Such as `INTERNAL until …, then KNOWN with no end`. */
function tiersText({ tiers }: Outlook): string {
  const spans = tiers.map((span) =>
    span.tier === "UNTRUSTED" ? span.tier : `${span.tier} ${untilText(span) || "with no end"}`,
  );
  return spans.join(", then ");
}

/** Skills that are open alike share a text. */
export function openTexts({ open }: Outlook): string[] {
  const groups = Map.groupBy(open, ({ ways }) =>
    ways.map((way) => `by ${way.by}, ${limitsText(way)}`).join("; and "),
  );
  return [...groups].map(
    ([how, group]) => `${group.map(({ skill }) => skill).join(", ")} (${how})`,
  );
}

function skillSentences(who: string, outlook: Outlook): string[] {
  const { open, held } = outlook;
  return [
    ...(open.length === 0 ? [`No skill is open to ${who}.`] : []),
    ...openTexts(outlook).map((text) => `Open to ${who}: ${text}.`),
    ...(held.length > 0
      ? [`Closed only for now, and open once that is over: ${held.join(", ")}.`]
      : []),
  ];
}

function whomSentences({ name, members, openInvites }: PeerPreview): string[] {
  const joiners = `whoever redeems its ${count(openInvites, "open invite")}`;
  if (members === null) return openInvites > 0 ? [`This is for ${name}, and ${joiners}.`] : [];
  const more = openInvites > 0 ? `, and ${joiners}` : "";
  return [`This is for the whole team ${name}: its ${count(members, "member")}${more}.`];
}

function peerSentences(peer: PeerPreview): string[] {
  const { name, blocked, from, opened, closed, removed, outlook } = peer;
  const tier = outlook.tiers[0]?.tier ?? from;
  const move = `${name} ${atLeast(tier, from) ? "rises" : "falls"} from ${from} to ${tier}.`;
  return [
    ...(blocked ? [`${name} is blocked, so all its messages are dropped.`] : []),
    ...(tier === from ? [] : [move]),
    `${name} is ${tiersText(outlook)}.`,
    ...outlook.okrs
      .filter(({ leaves }) => leaves !== tier)
      .map((okr) => `Finishing its OKR ${okr.name} would leave it ${okr.leaves}.`),
    ...removed.map((grant) => `That ends its grant of ${grant.skill} (${entryLimits(grant)}).`),
    ...(opened.length > 0 ? [`It gains ${opened.join(", ")}.`] : []),
    ...(closed.length > 0 ? [`It loses ${closed.join(", ")}.`] : []),
    ...skillSentences(name, outlook),
  ];
}

function giftSentence({ skills, accessMs, calls, team }: InviteOffer): string {
  const start = team ? "the team's first use of it" : "its use";
  const term = accessMs === null ? "with no end" : `for ${formatDuration(accessMs)} from ${start}`;
  if (skills === null)
    return `It gives the tier KNOWN ${term}. That also opens each skill that you later serve to KNOWN.`;
  const counted = calls === null ? "with no limit on jobs" : `with ${count(calls, "call")} each`;
  return `It opens ${skills.join(", ")} ${term}, ${counted}.`;
}

/** Nothing, where its holder would have just what the invite names. */
function holderSentences({ skills, given, outlook }: InviteOffer): string[] {
  if (outlook === null) return [];
  const { tiers, open, held } = outlook;
  const opened = skillSentences("its holder", outlook);
  if (tiers[0]?.tier !== "UNTRUSTED")
    return [`If it were used now, its holder would be ${tiersText(outlook)}.`, ...opened];
  const isAsNamed =
    !given &&
    held.length === 0 &&
    open.length === skills?.length &&
    open.every(({ skill, ways }) => skills.includes(skill) && ways.length === 1);
  return isAsNamed ? [] : opened;
}

function inviteSentences(invite: InviteOffer): string[] {
  const { name, team, uses, expiresAt, given } = invite;
  const times = uses === 1 ? "once" : uses === null ? "any number of times" : `${uses} times`;
  const whom = team ? `the team ${name ?? "that it makes"}` : (name ?? "anyone who has it");
  return [
    `The invite is for ${whom}, and works ${times}, until ${formatEnd(expiresAt)}.`,
    given ? "It adds nothing to the team's access." : giftSentence(invite),
    ...holderSentences(invite),
  ];
}

export function audienceText({ from }: Pick<Audience, "from">): string {
  if (from === null) return "hidden, and open only to peers with a grant";
  return from === "UNTRUSTED"
    ? "open to everyone, strangers too"
    : `open to every peer from ${from} up`;
}

export function callersSentence({ peers, names }: Audience): string {
  if (peers === 0) return "None of your peers can call it.";
  const more = peers > names.length ? ` and ${peers - names.length} more` : "";
  return `Of your peers, these can call it: ${names.join(", ")}${more}.`;
}

export function previewSentences({ peers, invite, skill, notes }: Preview): string[] {
  return [
    ...(skill ? [`${skill.name} is ${audienceText(skill)}.`, callersSentence(skill)] : []),
    ...(invite ? inviteSentences(invite) : []),
    ...peers.flatMap(whomSentences),
    ...notes,
    ...peers.flatMap(peerSentences),
  ];
}

// What the authority that skills declare allows.

import type { Authority, Scope } from "@skapi/protocol/authority";
import type { Frame, Verdict } from "./call.ts";

/** What this skill has declared of a kind. Nothing, unless all that led to it have some too. */
export function declaredScope({ skill, callers }: Frame, kind: keyof Scope): string[] {
  const [own = [], ...outer] = [skill, ...callers].map(({ authority }) => [
    ...authority[kind],
    ...authority.tolerate[kind],
  ]);
  return outer.every((scope) => scope.length > 0) ? own : [];
}

/** The intersection of the authorities of a skill and all that led to it. */
export function declaredVerdict(
  { skill, callers }: Frame,
  kind: keyof Scope,
  covers: (declared: string) => boolean,
): Verdict {
  const reaches = (authority: Authority): boolean =>
    authority[kind].some(covers) || authority.tolerate[kind].some(covers);
  const chain = [skill, ...callers];
  // Both count: a path that an edit names may be a link that leads out of the approved one.
  const outside = chain.find((one) => !reaches(one.formerAuthority ?? one.authority));
  if (outside) {
    const reason = `outside authority.${kind} of ${outside.view.name}`;
    return { verdict: "halt", reason, isDeclarable: true };
  }
  let verdict: Verdict = { verdict: "allow" };
  for (const { authority, formerAuthority = authority, view } of chain) {
    if (!reaches(authority)) {
      const reason = `an edit has taken that out of authority.${kind} of ${view.name}`;
      return { verdict: "halt", reason, by: "edit" };
    }
    if (authority[kind].some(covers) && formerAuthority[kind].some(covers)) continue;
    verdict = { verdict: "widen", reason: `within authority.tolerate.${kind} of ${view.name}` };
  }
  return { ...verdict, isDeclarable: true };
}

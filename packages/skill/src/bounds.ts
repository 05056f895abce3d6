// What is left of a version of a skill once later ones have narrowed it.

import { isDeepStrictEqual } from "node:util";
import { coversName } from "@skapi/guard/covers";
import { isPassage, strayMarks } from "@skapi/guard/quotable";
import { isWithin } from "@skapi/host/paths";
import type { Authority, Scope } from "@skapi/protocol/authority";
import { atLeast } from "@skapi/protocol/tier";
import { posix } from "node:path";
import { suitsOf } from "./loader/settings.ts";
import type { Bounds, Skill } from "./skill.ts";

type Covers = (outer: string, inner: string) => boolean;

const coversPath: Covers = (outer, inner) =>
  isWithin(posix.join(outer, "/"), posix.join(inner, "/"));

const COVERS: Record<keyof Scope, Covers> = {
  read: coversPath,
  write: coversPath,
  fetch: isWithin,
  skills: (outer, inner) => outer === inner,
};

/** What both lists cover. It is `own` itself if `later` takes nothing away. */
function common(own: readonly string[], later: readonly string[], covers: Covers): string[] {
  return own.flatMap((one) =>
    later.some((other) => covers(other, one)) ? one : later.filter((other) => covers(one, other)),
  );
}

function scopeOf(listFor: (kind: keyof Scope) => string[]): Scope {
  const [read, write] = [listFor("read"), listFor("write")];
  return { read, write, fetch: listFor("fetch"), skills: listFor("skills") };
}

/** What either of them only tolerates is only tolerated. */
function commonAuthority(own: Authority, later: Authority): Authority {
  const allowed = scopeOf((kind) => common(own[kind], later[kind], COVERS[kind]));
  const tolerate = scopeOf((kind) => [
    ...common(own.tolerate[kind], [...later[kind], ...later.tolerate[kind]], COVERS[kind]),
    ...common(own[kind], later.tolerate[kind], COVERS[kind]).filter(
      (one) => !allowed[kind].some((other) => COVERS[kind](other, one)),
    ),
  ]);
  return { ...allowed, tolerate };
}

function commonMarks(skill: Skill, own: Bounds["marks"], later: Bounds["marks"]): Bounds["marks"] {
  const added = later.private.filter((mark) => !own.private.includes(mark));
  // The guard would take the name of a file that only the later version has for a passage.
  const stray = strayMarks({ ...skill, marks: { private: added, quotable: [] } }, "private");
  const covers: Covers = (outer, inner) =>
    outer === inner || (coversName(outer, inner) && !isPassage(inner, skill));
  return {
    private: [...own.private, ...added.filter((mark) => !stray.includes(mark))],
    quotable: common(own.quotable, later.quotable, covers),
  };
}

/** The skill's own bounds, less all that any of the `later` ones takes away. */
export function narrowedBounds(skill: Skill, later: readonly Bounds[]): Bounds {
  const hasHandler = skill.runner.type !== "prompt";
  return later.reduce((own, next): Bounds => {
    const [had, has] = [suitsOf(own.wants, hasHandler), suitsOf(next.wants, hasHandler)];
    const wanted = (what: keyof Bounds["wants"]): boolean | undefined =>
      had.suits[what] && !has.suits[what] ? false : own.wants[what];
    return {
      minTier: atLeast(own.minTier, next.minTier) ? own.minTier : next.minTier,
      hidden: own.hidden || next.hidden,
      authority: commonAuthority(own.authority, next.authority),
      marks: commonMarks(skill, own.marks, next.marks),
      wants: { workspace: wanted("workspace"), sessions: wanted("sessions") },
    };
  }, skill.bounds);
}

/** The tier is left to whoever builds its view. */
export function withBounds(skill: Skill, { hidden, authority, marks, wants }: Bounds): Skill {
  const hasLess = !isDeepStrictEqual(authority, skill.authority);
  return {
    ...skill,
    ...suitsOf(wants, skill.runner.type !== "prompt"),
    ...(hasLess && { authority, formerAuthority: skill.authority }),
    hidden,
    marks,
  };
}

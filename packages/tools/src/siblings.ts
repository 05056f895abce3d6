// The other skills that a skill's model may bring into its own conversation.

import type { WantedPermission } from "@skapi/protocol/control/permissions";
import { commandToAllow } from "@skapi/protocol/control/wanted";
import { skillNamed } from "@skapi/skill/plugin";
import type { Skill } from "@skapi/skill/skill";
import type { Frame } from "./call.ts";

/** As with authority, a nested skill has only those that all that led to it have. */
export function allowedSiblings({ call, skill, callers }: Frame): Skill[] {
  if (skill.runner.type !== "prompt") return [];
  return skill.permitted.skills
    .filter((name) => callers.every(({ permitted }) => permitted.skills.includes(name)))
    .flatMap((name) => call.binding.served.get(name) ?? [])
    .filter((one) => one.runner.type === "prompt" && one.view.name !== skill.view.name);
}

/** With its host among its callers, it has only what both have. */
export function siblingFrame(host: Frame, skill: Skill): Frame {
  return { ...host, skill, callers: [...host.callers, host.skill], isBroughtIn: true };
}

/** In order. The journal stores which skills have run, so they stay brought in when the job goes on. */
export function broughtIn(frame: Frame): Frame[] {
  const allowed = allowedSiblings(frame);
  return [...frame.call.ran]
    .filter((one) => allowed.includes(one))
    .map((one) => siblingFrame(frame, one));
}

function adviceFor(
  { call, skill, callers }: Frame,
  wanted: string,
): [string, ...WantedPermission[]] {
  const found = skillNamed([...call.binding.served.values()], wanted);
  if (found && found.runner.type !== "prompt")
    return ["That has a handler, so it can only be called, through skapi.authority.skills."];
  const name = found?.view.name ?? wanted;
  const lacking = [skill, ...callers].find(({ permitted }) => !permitted.skills.includes(name));
  if (lacking === undefined) return ["That is not served, or not approved. See: skapi skill list"];
  const permission = { skill: lacking.view.name, what: "skills", value: name } as const;
  const advice = found ? "To allow that, run" : "Serve that, and run";
  return [`${advice}: ${commandToAllow(permission)}`, permission];
}

/** Tells the owner. The model's error is the same whether or not such a skill is served. */
export function noSuchSibling(frame: Frame, given: string): Error {
  const wanted = given.replaceAll(/[^\w:.-]/g, "").slice(0, 130);
  const [advice, ...lacking] = adviceFor(frame, wanted);
  frame.call.log(`Its model wanted the skill ${wanted}. ${advice}`, ...lacking);
  const names = allowedSiblings(frame).map(({ view }) => view.name);
  const others = names.length > 0 ? `There are: ${names.join(", ")}` : "Go on without it.";
  return new Error(`There is no such skill here. ${others}`);
}

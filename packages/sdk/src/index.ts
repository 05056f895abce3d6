// The package's main export. Every name here is a promise to its users.

export { SkapiError } from "@skapi/protocol/errors";
export { connectDaemon } from "./connect-daemon.ts";
export { defineSkill } from "./define-skill.ts";
export { embedAgent } from "./embed-agent.ts";

export type { Job } from "@skapi/protocol/control/calls";
export type { ErrorCode } from "@skapi/protocol/errors";
export type { Json, JsonObject } from "@skapi/protocol/json";
export type { Tier } from "@skapi/protocol/tier";
export type { SkillView } from "@skapi/protocol/view";
export type { SkillContext } from "@skapi/skill/context";
export type { RunReport } from "@skapi/workflow/execute";
export type { ReviewReport } from "@skapi/workflow/review";
export type { Agent, CallOptions, Outcome } from "./agent.ts";
export type { Skill, SkillDefinition } from "./define-skill.ts";
export type { EmbedOptions } from "./embed-agent.ts";

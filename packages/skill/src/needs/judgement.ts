// What a model has found that a skill needs. The skill's text may have steered it, so it only advises.

import { hash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { coversName } from "@skapi/guard/covers";
import { writePrivateFile } from "@skapi/host/files";
import { Need } from "@skapi/protocol/control/permissions";
import { parseJson } from "@skapi/protocol/json";
import { unlessThrown } from "@skapi/protocol/result";
import { z } from "zod";
import { nameInSkill } from "../plugin.ts";
import type { Skill } from "../skill.ts";
import { withinPlugin, withoutFolder } from "./placeholders.ts";

const names = (what: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).default([]).describe(what);

// Each reason comes first, so that a model that does not reason has thought before it decides.
const Want = z.strictObject({
  what: Need.shape.what,
  why: z.string().describe("One short sentence: which step of the skill uses it."),
  level: z.enum(["needed", "helps"]),
  names: names("For skills, tools and share: which ones."),
  programs: names("For shell and scripts: the programs that are run."),
  python: names("For shell: the Python libraries that are used, as imported or installed."),
  npm: names("For shell: the npm packages that are used."),
});
export type SkillWant = z.infer<typeof Want>;

export const Judgement = z.strictObject({
  job: z.string().describe("One sentence: what a caller gets from it, or why that is nothing."),
  remote: z.enum(["sensible", "senseless"]),
  wants: z.array(Want).describe("At most one entry for each kind and level. Often empty."),
});
export type Judgement = z.infer<typeof Judgement>;

/** Raise it when the question changes enough that earlier answers mislead. */
const EDITION = 1;
const MOST_WORDS_LENGTH = 240;
const MOST_NAMES = 20;
const NAME = /^[A-Za-z\d][\w.+-]{0,63}$/;
const NPM_NAME = /^(?:@[a-z\d][\w.-]{0,63}\/)?[a-z\d][\w.-]{0,63}$/;
const TOOL_NAME = /^[A-Za-z\d][\w-]{0,63}(?:\/[A-Za-z\d][\w.-]{0,127})?$/;

/** A handler decides what is run, and a host program's skill has no path to check. */
export function isJudgeable({ runner, path }: Skill): boolean {
  return runner.type === "prompt" && path !== undefined;
}

function plainWords(text: string): string {
  const line = text.replaceAll(/[\s\p{C}]+/gu, " ").replaceAll('"', "'");
  return line.trim().slice(0, MOST_WORDS_LENGTH).toWellFormed();
}

function someOf(given: string[], isValid: (name: string) => boolean): string[] {
  return [...new Set(given)].filter(isValid).slice(0, MOST_NAMES);
}

/** Only names that are well formed and that the skill itself has, so none is made up or an option. */
export function vetted({ job, remote, wants }: Judgement, skill: Skill): Judgement {
  const texts = [skill.source, ...skill.privateTexts.map(({ text }) => text)];
  const isWritten = (name: string): boolean => {
    const word = new RegExp(`(?<![a-z\\d])${RegExp.escape(name)}(?![a-z\\d])`, "i");
    return texts.some((text) => word.test(text));
  };
  const written = (given: string[], form: RegExp): string[] =>
    someOf(given, (name) => form.test(name) && isWritten(name));
  const shareable = [...skill.files.keys()].filter(
    (name) =>
      skill.folder !== undefined &&
      !/^skill\.md$/i.test(name) &&
      !skill.marks.private.some((mark) => coversName(mark, name)),
  );

  function nameOfPath(path: string): string {
    const inPlugin = skill.plugin && withinPlugin(path);
    return inPlugin ? nameInSkill(skill, inPlugin) : posix.normalize(withoutFolder(path));
  }

  function namesOf({ what, names: given }: SkillWant): string[] {
    if (what === "skills") {
      const bare = given.map((name) => name.replace(/^(?:[\w-]+:|\/)/, ""));
      return written(bare, NAME).filter((name) => name !== skill.view.name);
    }
    if (what === "tools")
      return someOf(
        given,
        (name) => TOOL_NAME.test(name) && name.split("/").slice(1).every(isWritten),
      );
    if (what !== "share") return [];
    return someOf(
      given.map((path) => nameOfPath(path).replace(/\/$/, "")),
      (path) =>
        /^(?:\.\.\/)*\w[^\p{C}]*$/u.test(path) &&
        shareable.some((name) => `${name}/`.startsWith(`${path}/`)),
    );
  }

  const kept = Map.groupBy(wants, ({ what, level }) => `${what} ${level}`)
    .values()
    .map((same): SkillWant => {
      const all = (key: "names" | "programs" | "python" | "npm"): string[] =>
        same.flatMap((one) => one[key]);
      const first = same[0]!;
      return {
        ...first,
        why: plainWords(first.why),
        names: namesOf({ ...first, names: all("names") }),
        programs: written(all("programs"), NAME),
        python: written(all("python"), NAME),
        npm: written(all("npm"), NPM_NAME),
      };
    })
    .filter(({ what }) => what !== "scripts" || skill.scripts.size > 0)
    .filter((want) => want.names.length > 0 || (want.what !== "share" && want.what !== "skills"));
  return { job: plainWords(job), remote, wants: [...kept] };
}

function fileOf(folder: string, { digest }: Skill): string {
  return join(folder, `${hash("sha256", `${EDITION} ${digest}`)}.json`);
}

/** Undefined if this version of the skill has none that can be read. */
export function keptJudgement(folder: string, skill: Skill): Judgement | undefined {
  const text = unlessThrown(() => readFileSync(fileOf(folder, skill), "utf8"));
  return Judgement.safeParse(parseJson(text ?? "")).data;
}

export function keepJudgement(folder: string, skill: Skill, judgement: Judgement): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writePrivateFile(fileOf(folder, skill), JSON.stringify(judgement));
}

// Calling by the installed skill. The model knows no command: it takes each from what it has read.

import type { Stage, Way } from "./way.ts";

const SKILL = "acme-fix";
/** The text of each stage's SKILL.md, as its client showed it. */
const opened = new WeakMap<Stage, string>();

function found(pattern: RegExp, text: string): string {
  const [, match] = pattern.exec(text) ?? [];
  if (match === undefined) throw new Error(`Nothing that the model read matches ${pattern}`);
  return match;
}

function shell(stage: Stage, command: string): Promise<string> {
  const mustLeave = opened.get(stage)!.includes("require_escalated");
  const unsandboxed = mustLeave ? command.split(" ").slice(0, 2) : undefined;
  return stage.model.use(stage.driver.shell(command, { unsandboxed }));
}

function withInput(command: string, request: string): string {
  return command.replace(/{[^{}]*…[^{}]*}/, () =>
    JSON.stringify({ request }).replaceAll("'", "\\u0027"),
  );
}

async function call(stage: Stage): Promise<string> {
  const { model, driver } = stage;
  if (!opened.has(stage)) opened.set(stage, await model.use(driver.openSkill(SKILL, model.told)));
  const text = opened.get(stage)!;
  const files = found(/`([^`]+)` sends the project/, text);
  return shell(stage, `${withInput(found(/```sh\n\s*(.+)/, text), stage.request)} ${files}`);
}

async function finish(stage: Stage, first: string): Promise<string> {
  const { model, reply } = stage;
  let [shown, answer] = [first, ""];
  /** What it was told to do and has not done, of which the latest comes first. */
  let steps: { why: string; command: string }[] = [];
  for (;;) {
    const [own = "", what, peers = ""] = shown.split(/^The rest is the peer's (\w+).*\n/m);
    // Each answer here is one line, after which a client may add its own.
    if (what === "answer") answer += peers.split("\n")[0];
    const told = [...own.matchAll(/^(.+), run: (.+)$/gm)];
    const news = told.map(([, why = "", command = ""]) => ({ why, command }));
    // Advice to wait is out of date once anything follows it.
    const isCurrent = (why: string, at: number): boolean =>
      !/\bwait\b/.test(why) || at === news.length - 1;
    steps = [...news.filter(({ why }, at) => isCurrent(why, at)), ...steps];
    const { why, command } = steps.shift() ?? {};
    if (command === undefined) return answer;
    if (/\buser's answer\b/.test(why!)) await model.say("The skill has a question.", reply);
    if (/\buser agrees\b/.test(why!)) await model.say("Shall I apply these?", "Yes.");
    shown = await shell(stage, withInput(command, reply));
  }
}

export const BY_SKILL: Way = {
  name: "skill",
  async setUp({ caller, home }) {
    const env = { HOME: home, CODEX_HOME: "", CLAUDE_CONFIG_DIR: "", XDG_CONFIG_HOME: "" };
    await caller.succeed(["install", "acme"], { env });
    return undefined;
  },
  call,
  finish,
};

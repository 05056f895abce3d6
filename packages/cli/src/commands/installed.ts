// What an installed skill's own command runs. A user allows that command once and for all, so its
// words reach only its own skill's jobs, and none accepts a price or gives consent.

import { applyJob } from "@skapi/client/changes";
import { currentCall, refuseOutdated, resumeJob } from "@skapi/client/jobs";
import { splitInParts } from "@skapi/client/parts";
import { fromNow } from "@skapi/client/words/format";
import type { Job } from "@skapi/protocol/control/calls";
import { errorFrom, errorInfo, SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { collectJob } from "../follow-job.ts";
import { programOf } from "../install/local-skill.ts";
import { readRecord } from "../install/skills-folder.ts";
import {
  currentCard,
  type InstalledSkill,
  startTask,
  type TaskFlags,
} from "../install/start-job.ts";
import { asAmount } from "../money-values.ts";
import { takenLines } from "../take-changes.ts";
import { printable, say } from "../terminal.ts";
import { asCount, asFullPath } from "../values.ts";
import { cautionLines, diffLines, leftOutLines, suggestedLines } from "../views/files.ts";
import {
  agentsAdvice,
  agentsOutcome,
  answerParts,
  partLines,
  plainText,
} from "../views/for-agents.ts";
import { cancelText, jobTable } from "../views/jobs.ts";
import { ignoredLines } from "../views/value.ts";
import { withSendOptions } from "../workspace-flags.ts";

/** Claude Code and opencode give a command two minutes. */
const TURN_MS = 100 * SECOND;
const COMMANDS =
  "After job come start, wait, list, read, diff, reply, resume, cancel and schema. It is apply JOB, without job.";

function isOwn({ peer, skill }: InstalledSkill, job: Job): boolean {
  return job.peer.id === peer.id && job.skill === skill;
}

async function ownJob(installed: InstalledSkill, id: string): Promise<Job> {
  const job = await installed.control("jobs/watch", { job: id });
  if (isOwn(installed, job)) return job;
  throw new SkapiError("NOT_FOUND", `Job ${id} is not one of this skill's.`);
}

/** No signal is caught, so whatever ends this command leaves the job running. */
async function follow(
  { control, folder }: InstalledSkill,
  started: Job,
  news: string,
): Promise<void> {
  const { job } = started;
  const wait = `To wait for it, run: ${programOf(folder)} job wait ${job}`;
  say([`Job ${job} ${news}`, `It goes on if this command is stopped. ${wait}`]);
  say([
    ...ignoredLines(started.ignored),
    ...leftOutLines(started.leftOut, 5),
    ...suggestedLines(started.suggested),
  ]);
  try {
    const outcome = await collectJob(control, started, AbortSignal.any([]), TURN_MS);
    say(agentsOutcome(programOf(folder), outcome));
    if (outcome.unanswered) process.exitCode = 1;
  } catch (error) {
    const { code, job: open } = errorInfo(error);
    if (open === undefined || (code !== "NO_ANSWER" && code !== "HELD")) throw error;
    const { state, silentSince } = await control("jobs/watch", { job });
    if (state === "failed") throw error;
    if (state === "held")
      say([
        "Its result is held until its owner has looked at it, which may take hours. Tell the user.",
      ]);
    if (silentSince) say([`Its owner last answered ${fromNow(silentSince)}. Tell the user.`]);
    say([`Job ${job} has not ended yet. Do not start it again. ${wait}`]);
  }
}

async function start(
  installed: InstalledSkill,
  pairs: string[],
  flags: TaskFlags,
  after?: string,
): Promise<void> {
  const { control, folder } = installed;
  const last = after === undefined ? undefined : await ownJob(installed, after);
  if (last?.state === "done" && last.goesOnAs) {
    const { question } = await control("jobs/wait", { job: last.job });
    const latest = await currentCall(control, last);
    const news = `has the answer that was given earlier, so this one was not sent. To say more once it has ended, use its id with: ${programOf(folder)} job reply`;
    if (question !== undefined) return follow(installed, latest, news);
  }
  const started = await startTask(installed, pairs, flags, after);
  if (!started.rejoined) return follow(installed, started, "has started.");
  const second = flags.again
    ? "For a second job, repeat the command once this one has ended."
    : "Only if the user wants a second job, add --again.";
  const news = `was started ${fromNow(started.createdAt)} by the same call, with any files as they were then, and is not run or charged twice. ${second}`;
  await follow(installed, await currentCall(control, started), news);
}

function withTaskOptions(made: Command): Command {
  return withSendOptions(made)
    .argument("[key=value...]")
    .option("--input <json>", "the input as a JSON object")
    .option("--price <amount>", "the price that the user has been told", asAmount)
    .option("--again", "start a new job, though the same call has just had its result");
}

function addJobCommands(group: Command, installed: InstalledSkill): void {
  const { control, folder, skill } = installed;
  const own = `${programOf(folder)} job`;
  const inParts = (usage: string): Command =>
    group.command(usage).argument("[part]", "the part to show", asCount, 1);

  withTaskOptions(group.command("start")).action((pairs: string[], flags: TaskFlags) =>
    start(installed, pairs, flags),
  );
  withTaskOptions(group.command("reply <job>")).action(
    (job: string, pairs: string[], flags: TaskFlags) => start(installed, pairs, flags, job),
  );
  group.command("wait <job>").action(async (job: string) => {
    const latest = await currentCall(control, await ownJob(installed, job));
    const news = latest.job === job ? "is being waited for." : `carries on job ${job}.`;
    await follow(installed, latest, news);
  });
  group.command("resume <job>").action(async (job: string) => {
    await follow(
      installed,
      await resumeJob(control, await ownJob(installed, job)),
      "carries it on.",
    );
  });
  group.command("cancel <job>").action(async (job: string) => {
    await ownJob(installed, job);
    say([agentsAdvice(programOf(folder), cancelText(await control("jobs/cancel", { job })))]);
  });
  group.command("list").action(async () => {
    const jobs = (await control("jobs/list", {})).jobs.filter((job) => isOwn(installed, job));
    say(jobs.length > 0 ? jobTable(jobs) : ["It has no jobs."]);
  });
  inParts("read <job>").action(async (job: string, part: number) => {
    const known = await ownJob(installed, job);
    if (known.state !== "done") return follow(installed, known, "has no answer so far.");
    const parts = answerParts(await control("jobs/wait", { job }));
    say(partLines("answer", parts, part, `${own} read ${job}`));
  });
  inParts("diff <job>").action(async (job: string, part: number) => {
    await refuseOutdated(control, await ownJob(installed, job));
    const { changes } = await control("jobs/diff", { job });
    const parts = splitInParts(plainText([...cautionLines(changes), ...diffLines(changes)]));
    say(partLines("diff", parts, part, `${own} diff ${job}`));
  });
  inParts("schema").action(async (part: number) => {
    const view = (await currentCard(installed)).skills.find(({ name }) => name === skill);
    const parts = splitInParts(printable(JSON.stringify(view?.inputSchema)));
    say(partLines("schema", parts, part, `${own} schema`));
  });
}

/** A client makes its rule from a command's first two words, so `apply` can be allowed apart. */
function agentsProgram(installed: InstalledSkill): Command {
  const program = new Command(programOf(installed.folder))
    .configureOutput({ outputError: () => {} })
    // The nearest words to `job status` and `job apply` are `start` and `reply`, which buy a job.
    .showSuggestionAfterError(false)
    .exitOverride((error) => {
      if (error.exitCode === 0) throw error;
      const hint = error.code === "commander.unknownCommand" ? `. ${COMMANDS}` : "";
      const cause = error.code === "commander.help" ? "name a command" : error.message + hint;
      throw new SkapiError(
        "USAGE",
        `${cause.replace(/^error: /, "")}\nSee ${installed.folder}/SKILL.md`,
      );
    });
  addJobCommands(program.command("job"), installed);
  program.command("apply <job> [paths...]").action(async (job: string, named: string[]) => {
    await refuseOutdated(installed.control, await ownJob(installed, job));
    if (named.includes("")) throw new SkapiError("USAGE", "One of the paths is empty.");
    const chosen = { job, paths: named.length > 0 ? named : undefined, from: process.cwd() };
    say(takenLines(await applyJob(installed.control, chosen), undefined));
  });
  return program;
}

async function run(cli: Cli, folder: string, words: string[]): Promise<void> {
  const { peer, skill, runs } = readRecord(folder) ?? {};
  if (peer === undefined || skill === undefined)
    throw new SkapiError(
      "BAD_FILE",
      `${folder} is no installed skill. Make one with: skapi install <peer>`,
    );
  const program = agentsProgram({
    peer,
    skill,
    runs,
    folder,
    home: cli.home,
    control: cli.request,
  });
  await program.parseAsync(words, { from: "user" }).catch((error: unknown) => {
    if (!(error instanceof SkapiError)) throw error;
    const job = words[words[0] === "apply" ? 1 : 2];
    const message = agentsAdvice(programOf(folder), error.message, job);
    throw errorFrom({ ...errorInfo(error), message });
  });
}

export function installedCommand(cli: Cli): Command {
  return command(
    "installed <folder> [words...]",
    "Run a command of an installed skill. The program in its folder calls this, for your agent.",
    "skapi installed ~/.claude/skills/acme-fix -- job list",
  ).action((folder: string, words: string[]) => run(cli, asFullPath(folder), words));
}

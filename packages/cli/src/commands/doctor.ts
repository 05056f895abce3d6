import { existsSync } from "node:fs";
import { count } from "@skapi/client/words/format";
import { loadConfig, retiredWarning } from "@skapi/host/home/config";
import type { Config } from "@skapi/host/home/config-schema";
import type { Home } from "@skapi/host/home/home";
import { messageOf } from "@skapi/protocol/errors";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { type DoctorCheck, fault, ok, warning } from "../doctor/check.ts";
import { checkPages } from "../doctor/databases.ts";
import { checkReviewers } from "../doctor/reviewer.ts";
import { checkBridge, checkDisk, checkModes } from "../doctor/machine.ts";
import { checkNetwork } from "../doctor/network.ts";
import { checkDaemon, checkJail, checkModels, checkReach } from "../doctor/serving.ts";
import { interruption } from "../interrupt.ts";
import { type Line, oneLine, say, showLive, styled } from "../terminal.ts";

function checkLine({ name, state, detail }: DoctorCheck): Line {
  const text = `${state.padEnd(9)}${oneLine(name).padEnd(11)} ${oneLine(detail)}`;
  return state === "ok" ? text : styled(state === "fault" ? "red" : "yellow", text);
}

async function examine(home: Home, onCheck: (check: DoctorCheck) => void): Promise<DoctorCheck[]> {
  const signal = interruption();
  const checks: DoctorCheck[] = [];
  /** True if it found no fault. A check that cannot be made is a fault of its own. */
  async function run(
    name: string,
    look: () => DoctorCheck | Promise<DoctorCheck | DoctorCheck[]>,
  ): Promise<boolean> {
    showLive(`Checking the ${name} ...`);
    const found = [
      await Promise.try(look).catch((error: unknown) => fault(name, messageOf(error))),
    ].flat();
    showLive("");
    signal.throwIfAborted();
    // One cause may stop several checks.
    const fresh = found.filter(
      (one) => one.state !== "fault" || !checks.some(({ detail }) => detail === one.detail),
    );
    checks.push(...fresh);
    fresh.forEach(onCheck);
    return found.every(({ state }) => state !== "fault");
  }

  let written: Config | undefined;
  // The launcher has refused any Node that is too old, with the fix.
  await run("node", () => ok("node", `${process.versions.node}, at ${process.execPath}`));
  const readable = await run("config", () => {
    written = loadConfig(home, {});
    const retired = retiredWarning(written);
    if (retired !== undefined) return warning("config", retired);
    return ok("config", existsSync(home.config) ? home.config : "the defaults");
  });
  // The rest would only find the same sandbox, or wait for the same core.
  if (!(await run("daemon", () => checkReach(home)))) return checks;
  if (existsSync(home.agent)) {
    await run("file modes", () => checkModes(home, written));
    await run("disk", () => checkDisk(home));
    await run("storage", () => checkPages(home));
  }
  if (await run("identity", () => checkBridge(home)))
    await run("network", () => checkNetwork(home));
  if (readable && (await run("model", () => checkModels(loadConfig(home)))))
    await run("reviewer", () => checkReviewers(home, loadConfig(home)));
  await run("jail", checkJail);
  await run("daemon", () => checkDaemon(home, checks));
  return checks;
}

export function doctorCommand(cli: Cli): Command {
  return command(
    "doctor",
    "Check Node, the XMTP library, the network, the clock, file modes, the databases, the model, the reviewer, the jail and each skill, " +
      "and give the fix for each fault. It has each model make one tool call, and tests a reviewer that has not passed yet.",
    "skapi doctor",
  ).action(async () => {
    const checks = await examine(cli.home, (check) => cli.json || say([checkLine(check)]));
    const faults = checks.filter(({ state }) => state === "fault").length;
    cli.print({ ok: faults === 0, checks }, () => [
      "",
      `Found ${faults === 0 ? "no fault" : count(faults, "fault")}.`,
    ]);
    if (faults > 0) process.exitCode = 1;
  });
}

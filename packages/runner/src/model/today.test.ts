import { HOUR, MINUTE, SECOND } from "@skapi/protocol/units";
import { closureSkill } from "@skapi/skill/closure";
import { Config } from "@skapi/host/home/config-schema";
import { startStubModel } from "@skapi/testkit/stub-model";
import { expect, onTestFinished, test, vi } from "vitest";
import { observe } from "../run-lab.ts";
import { dateAndTimeLeft } from "./today.ts";

test.for([
  [24 * HOUR - MINUTE, "about 24 hours"],
  [2 * HOUR - MINUTE, "about 2 hours"],
  [100 * MINUTE, "about 90 minutes"],
  [10 * MINUTE - 20 * SECOND, "about 10 minutes"],
  [MINUTE, "about a minute"],
  [20 * SECOND, "less than a minute"],
] as const)("%i ms are %s", ([left, words]) => {
  const now = Date.parse("2027-03-01T23:59:00Z");
  expect(dateAndTimeLeft(now, now + left)).toBe(
    `Today is Mon 2027-03-01 (UTC). You have ${words} for this job.`,
  );
});

test("the calls of one day share their system prompt, and a short one is told so", async () => {
  await using model = await startStubModel();
  const config = Config.parse({ model: { name: "stub", url: model.url } });
  const skill = closureSkill({ name: "help", description: "Helps.", prompt: "Help." });
  onTestFinished(() => void vi.useRealTimers());
  async function systemAt(time: string, ms: number) {
    vi.setSystemTime(time);
    await observe(skill, { request: "Go." }, { config, deadline: () => Date.now() + ms });
    return model.requests.at(-1).system;
  }
  const morning = await systemAt("2027-03-01T08:00:00Z", 2 * HOUR);
  expect(morning).toContain("Today is Mon 2027-03-01 (UTC). You have about 2 hours");
  expect(await systemAt("2027-03-01T19:41:07Z", 2 * HOUR - 9 * SECOND)).toBe(morning);
  expect(await systemAt("2027-03-02T08:00:00Z", 5 * MINUTE)).toContain(
    "Today is Tue 2027-03-02 (UTC). You have about 5 minutes",
  );
});

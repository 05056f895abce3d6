import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { launcherPath, shippedPath } from "@skapi/host/shipped";
import { startStubModel } from "@skapi/testkit/stub-model";
import { expect, test } from "vitest";
import { whyNoJail } from "../src/find-jail.ts";
import { Net } from "../src/net.ts";
import { run } from "../src/processes.ts";
import { textAt } from "../src/trees.ts";

/** A first sale needs none of these. */
const LATER_WORDS = /\b(tiers?|grants?|peers?|redeem\w*|quotable|KNOWN|INTERNAL)\b/i;

function commandsOf(page) {
  const blocks = readFileSync(shippedPath("docs", page), "utf8").matchAll(/```sh\n([^]*?)```/g);
  return [...blocks].flatMap(([, block]) => block.trim().split("\n"));
}

test("the commands of both guides work, in the order that a reader meets them", async () => {
  await using model = await startStubModel(() => "Logging in works again.");
  await using net = new Net();
  // So that both agents are stopped, however the test ends.
  const user = join(net.dir, "homes");
  for (const name of [".skapi", ".skapi-caller"]) net.home(name);
  cpSync(shippedPath("docs/examples"), join(user, "docs/examples"), { recursive: true });
  mkdirSync(join(user, "bin"));
  symlinkSync(launcherPath(), join(user, "bin/skapi"));
  symlinkSync(process.execPath, join(user, "bin/node"));
  const env = { ...net.env, HOME: user, PATH: `${user}/bin:${net.env.PATH}` };
  const hasJail = (await whyNoJail()) === undefined;

  let printed = "";
  const terminal = () => {
    const exported = [];
    return async (typed) => {
      const command = typed
        .replace("<invite>", /skapi1\.\S+/.exec(printed)?.[0])
        .replace("<job>", /jobs diff (\w+)/.exec(printed)?.[1])
        .replace("http://127.0.0.1:11434/v1", model.url);
      if (command.startsWith("export ")) return exported.push(command);
      if (command.includes("skill allow") && !hasJail) return undefined;
      const script = [...exported, command].join("\n");
      const { code, stdout, stderr } = await run("sh", ["-c", script], { env, cwd: user }).finished;
      expect(code, `${command}\n${stderr}`).toBe(0);
      if (/^skapi (serve|invite|connect|discover|call) /.test(command))
        expect(stdout + stderr, command).not.toMatch(LATER_WORDS);
      return (printed += stdout + stderr);
    };
  };
  const [owner, caller] = [terminal(), terminal()];
  for (const command of commandsOf("owner-guide.md")) {
    await owner(command);
    if (!command.startsWith("skapi invite")) continue;
    for (const typed of commandsOf("caller-guide.md")) await caller(typed);
  }

  expect(printed).toContain("skapi call acme fix-finding request=TEXT --dir .");
  expect(printed).toContain("4 findings");
  expect(textAt(user, "my-shop/src/orders.ts")).toContain("console.error(error)");
  expect(textAt(user, "bill.html")).toContain("2.50");
  expect(textAt(user, ".claude/skills/acme-code-review/SKILL.md")).toContain("2.50 USD");
  expect(printed).toContain("Logging in works again.");
});

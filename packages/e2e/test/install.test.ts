// What needs the package registry is in scripts/check-install.
import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { launcherPath, shippedPath } from "@skapi/host/shipped";
import { expect, test } from "vitest";
import { expectedManifest, readManifest } from "../../../scripts/manifest.ts";
import { Net } from "../src/net.ts";
import { run } from "../src/processes.ts";

test("the root manifest has the packages' dependencies (else run: node scripts/manifest.ts)", () => {
  expect(readManifest(".")).toEqual(expectedManifest());
  expect(JSON.stringify(readManifest("."))).not.toMatch(/"(workspace|catalog):/);
});

test("the lockfile names no registry", () => {
  expect(readFileSync(shippedPath("pnpm-lock.yaml"), "utf8")).not.toMatch(/tarball: /);
});

test.for(["20.20.2", "24.10.0"])("on Node %s the command says one line", async (version) => {
  const pretend = `Object.defineProperty(process.versions, "node", { value: "${version}" })`;
  const args = ["--import", `data:text/javascript,${pretend}`, launcherPath(), "demo"];
  const { code, stdout, stderr } = await run(process.execPath, args).finished;
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^skapi needs Node 24\.11 or later[^\n]*\n$/);
});

test("bin/skapi works through a link, from another folder", async () => {
  await using net = new Net();
  const link = join(net.dir, "a link");
  symlinkSync(shippedPath("bin/skapi"), link);
  const printed = execFileSync(link, ["--version"], { cwd: net.dir, env: net.env });
  expect(String(printed).trim()).toBe(readManifest(".").version);
});

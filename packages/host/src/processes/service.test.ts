import { execFileSync } from "node:child_process";
import { globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempHome } from "../../test/temp-home.ts";
import { homeAt } from "../home/home.ts";
import { kindOfVariable } from "../home/variables.ts";
import { shippedPath } from "../shipped.ts";
import { installService } from "./service.ts";

const AWKWARD = '/srv/a b/"c" 100% $HOME\\ <&>\nExecStartPre=x';

function install(dir, platform) {
  const user = tempHome().dir;
  const env = { HOME: user, PATH: "/opt/50%/$bin", SKAPI_MODEL_KEY: "private-key" };
  const unit = installService(homeAt(join(user, dir ?? ".skapi")), env, platform);
  return { ...unit, user, text: readFileSync(unit.path, "utf8") };
}

test("a systemd unit keeps an awkward path as one argument", () => {
  const { text } = install(AWKWARD, "linux");
  expect(text).toContain(String.raw`/srv/a b/\"c\" 100%% $$HOME\\ <&>\nExecStartPre=x" "serve"`);
  expect(text).toContain('Environment="PATH=/opt/50%%/$bin"');
});

test("a launchd unit keeps an awkward path as one string", () => {
  const { text, path, user } = install(AWKWARD, "darwin");
  expect(text).toContain('/srv/a b/"c" 100% $HOME\\ &#60;&#38;&#62;\nExecStartPre=x</');
  expect(path.startsWith(join(user, "Library/LaunchAgents/skapi-"))).toBe(true);
});

test("each home has its own unit, with no key in it", () => {
  const { path, user, text, enable, notes } = install(undefined, "linux");
  expect(path).toBe(join(user, ".config/systemd/user/skapi.service"));
  expect(enable).toContain("systemctl --user enable --now skapi.service");
  expect(install("/srv/a", "linux").enable).not.toEqual(install("/srv/b", "linux").enable);
  expect(text).not.toContain("private-key");
  expect(notes.join()).toMatch(/service\.env: SKAPI_MODEL_KEY/);
});

test("a secret that config.yaml names reaches the service whole, and one that is not set is named", () => {
  const home = tempHome();
  writeFileSync(
    home.config,
    `skills: { a: { model: { name: m, url: "https://m.example", key_env: A_KEY } } }
mcp_servers: { b: { url: "https://b.example", token_env: B_TOKEN } }`,
  );
  const env = { HOME: home.dir, A_KEY: `it's "a" #1\\n$x`, OTHER: "unrelated" };
  const { path, notes } = installService(home, env, "linux");
  const file = join(home.dir, "service.env");
  const read = [`--env-file=${file}`, "-p", "process.env.A_KEY"];
  expect(execFileSync(process.execPath, read, { encoding: "utf8" })).toBe(`${env.A_KEY}\n`);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(readFileSync(path, "utf8") + readFileSync(file, "utf8")).not.toContain("unrelated");
  expect(notes.join()).toContain("config.yaml names B_TOKEN.");
});

test("a service gets each variable that the daemon's source reads", () => {
  // `at-caller` is handed the variables of the front end that makes a call.
  const frontEnds =
    /^packages\/(at-caller|cli|client|console|mcp|a2a|showcase|workflow|e2e|testkit)\//;
  const read = globSync("packages/*/src/**/*.ts", { cwd: shippedPath() })
    .filter((file) => !frontEnds.test(file) && !file.endsWith(".test.ts"))
    .flatMap((file) => [
      ...readFileSync(shippedPath(file), "utf8").matchAll(
        /\benv(?:\["|\.)([A-Z][A-Z_]+)|"([A-Z]+_PROXY)"/g,
      ),
    ])
    .map(([, name, proxy]) => name ?? proxy);
  expect(read).toEqual(expect.arrayContaining(["SKAPI_MODEL_URL", "ALL_PROXY"]));
  // The system sets the first, the unit names the home, and git's settings belong to one shell.
  expect(new Set(read.filter((name) => kindOfVariable(name) === undefined))).toEqual(
    new Set(["HOME", "SKAPI_HOME", "GIT_CONFIG_COUNT"]),
  );
});

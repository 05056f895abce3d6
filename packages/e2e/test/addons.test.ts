// The one package has the native addons of every platform, and a compressed one loads from anywhere.
import { hash } from "node:crypto";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { shippedPath } from "@skapi/host/shipped";
import { afterAll, expect, inject, test } from "vitest";
import { launcherOf } from "../src/builds.ts";
import { Net } from "../src/net.ts";
import { canBeOrdinaryUser, ORDINARY_ID } from "../src/ordinary-user.ts";
import { run } from "../src/processes.ts";

const net = new Net();
const installed = inject("installed");
const addons = join(installed, "dist/addons");
afterAll(() => net.close());

test.for([
  ["darwin-arm64", "darwin-arm64"],
  ["darwin-x64", "darwin-x64"],
  ["linux-arm64-gnu", "linux-arm64"],
  ["linux-arm64-musl", "linuxmusl-arm64"],
  ["linux-x64-gnu", "linux-x64"],
  ["linux-x64-musl", "linuxmusl-x64"],
])("%s has its makers' addons, unchanged", ([xmtp, sqlite]) => {
  const file = `bindings_node.${xmtp}.node`;
  const name = readdirSync(addons).find((one) => one.startsWith(file));
  const stored = readFileSync(join(addons, name));
  const bytes = name === file ? stored : brotliDecompressSync(stored);
  const theirs = (path) => readFileSync(shippedPath("node_modules", path));
  expect(bytes.equals(theirs(`@xmtp/node-bindings/dist/${file}`))).toBe(true);
  const ours = readFileSync(join(addons, `${sqlite}.node`));
  expect(ours.equals(theirs(`better-sqlite3/prebuilds/${sqlite}.node`))).toBe(true);
});

/** A copy of the package, in which the one addon that is not compressed is too. */
function compressedPackage() {
  const copy = join(net.dir, "copy");
  cpSync(installed, copy, { recursive: true });
  symlinkSync(dirname(installed), join(copy, "node_modules"));
  const plain = join(copy, "dist/addons/bindings_node.linux-x64-gnu.node");
  const bytes = readFileSync(plain);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 0 };
  writeFileSync(`${plain}.${hash("sha256", bytes)}.br`, brotliCompressSync(bytes, { params }));
  rmSync(plain);
  return copy;
}

test("a user who cannot write to the package loads it, with a cache that is empty, damaged or missing", async () => {
  const copy = compressedPackage();
  const own = join(net.dir, "own");
  mkdirSync(join(own, "tmp"), { recursive: true });
  for (const path of [own, join(own, "tmp")]) chmodSync(path, 0o777);
  for (const path of [net.dir, dirname(dirname(installed))]) chmodSync(path, 0o755);
  const asUser = `process.setgid(${ORDINARY_ID}); process.setuid(${ORDINARY_ID});`;
  const launcher = net.file(
    "user.cjs",
    `${canBeOrdinaryUser() ? asUser : ""} require(${JSON.stringify(launcherOf(copy))});`,
  );
  async function binding(more) {
    const env = { PATH: process.env.PATH, HOME: own, TMPDIR: join(own, "tmp"), ...more };
    const { json } = await run(process.execPath, [launcher, "doctor", "--json"], { env, cwd: "/" })
      .finished;
    return JSON.stringify(json);
  }
  const LOADS = "XMTP's native library loads";

  const nowhere = join(launcher, "no");
  expect(await binding({ XDG_CACHE_HOME: nowhere })).toContain(LOADS);
  const cache = join(own, ".cache/skapi-addons");
  expect([existsSync(cache), readdirSync(join(own, "tmp"))]).toEqual([false, []]);
  expect(await binding({ XDG_CACHE_HOME: nowhere, TMPDIR: nowhere })).toContain("XDG_CACHE_HOME");

  expect(await binding()).toContain(LOADS);
  const cached = join(cache, readdirSync(cache)[0]);
  const { size } = statSync(cached);
  truncateSync(cached, 4096);
  expect(await binding()).toContain(LOADS);
  expect(statSync(cached).size).toBe(size);
});

import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unlessThrown } from "@skapi/protocol/result";
import { afterAll, expect, test } from "vitest";
import { homeAt } from "../home/home.ts";
import { acquireLock, isLocked, lockService } from "../home/lock.ts";
import { endpointPath, forgetEndpoint, readEndpoint, writeEndpoint } from "../loopback/endpoint.ts";
import { claimHome, readClaimant } from "./claim.ts";
import { pinFile } from "./file-watch.ts";

const dir = mkdtempSync(join(tmpdir(), "skapi-lost-"));
afterAll(() => rmSync(dir, { recursive: true }));

test("a file that cannot be looked at is not taken for lost", () => {
  const path = join(dir, "pinned");
  mkdirSync(path);
  const isLost = pinFile(path);
  expect(isLost()).toBe(false);
  renameSync(path, `${path}-away`);
  expect(isLost()).toBe(true);
  // It fails for root too, as a lack of rights would not.
  symlinkSync(path, path);
  expect(isLost).toThrow("ELOOP");
});

test("a daemon whose home was replaced leaves its successor's notes alone", async () => {
  const home = homeAt(join(dir, "replaced"));
  const old = await claimHome(home, "daemon");
  renameSync(home.dir, `${home.dir}-old`);
  const [successor, core] = [await claimHome(home, "daemon"), await lockService(home, "core")];
  writeEndpoint(home, "core", { url: "new", token: "", pid: 1 });
  expect([old.isLost(), successor.isLost()]).toEqual([true, false]);

  forgetEndpoint(home, "core");
  old.letGo();
  expect([readClaimant(home)?.kind, readEndpoint(home, "core")?.url]).toEqual(["daemon", "new"]);
  for (const lock of [core, successor]) lock.letGo();
  forgetEndpoint(home, "core");
  expect(existsSync(endpointPath(home, "core"))).toBe(false);
});

test("a lock whose file is read-only is truly taken", async ({ skip }) => {
  const path = join(dir, "shared", "read-only.lock");
  mkdirSync(join(dir, "shared"));
  chmodSync(join(dir, "shared"), 0o777);
  chmodSync(dir, 0o711);
  // Root may write anything. SQLite is loaded first, since nobody else may be able to read it.
  (await acquireLock(join(dir, "first.lock"))).letGo();
  const isRoot = process.geteuid() === 0;
  try {
    const isWritten = unlessThrown(() => {
      if (isRoot) process.seteuid(65_534);
      writeFileSync(path, "", { mode: 0o400 });
      return true;
    });
    skip(!isWritten, "No ordinary user can reach the temporary folder here.");
    const lock = await acquireLock(path);
    expect(isLocked(path)).toBe(true);
    lock.letGo();
  } finally {
    if (isRoot) process.seteuid(0);
  }
});

test("a note that cannot be deleted does not end the daemon", () => {
  const home = homeAt(join(dir, "stubborn"));
  mkdirSync(endpointPath(home, "core"), { recursive: true });
  expect(() => forgetEndpoint(home, "core")).not.toThrow();
});

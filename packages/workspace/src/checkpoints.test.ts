import { execFileSync, spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isDiskFull } from "@skapi/host/files";
import { seeded } from "@skapi/testkit/prose";
import { expect, test, vi } from "vitest";
import { beginningOf } from "./beginning.ts";
import { checkpointsOf } from "./checkpoints.ts";
import type { Stamps } from "./content.ts";
import { changesOf, layOut, removeFolder, survey } from "./folder.ts";
import { type Files, Lab, stored } from "./lab.ts";
import { NO_FILES } from "./manifest.ts";

const MIB = 2 ** 20;
const SENT = { a: "1", b: "22", "c/a": "1", "c/b/a": "333", "c/b/é": "4", "d/c/a": "" };
const hasPython = spawnSync("python3", ["-V"]).status === 0;
/** Paths are held as Latin-1, so that any bytes can be a name. */
const raw = (path: string) => Buffer.from(path, "latin1");

/** All that a shell could see, read without the code under test. */
function seenIn(dir: string): string[] {
  const firstNames = new Map<bigint, string>();
  function see(path: string): string[] {
    const full = raw(dir + path);
    const stats = fs.lstatSync(full);
    const { ino } = fs.lstatSync(full, { bigint: true });
    const line = `${path} ${stats.mode.toString(8)} ${Math.floor(stats.mtimeMs * 1000 + 0.25)}`;
    if (stats.isSymbolicLink()) return [`${line} -> ${fs.readlinkSync(full, "latin1")}`];
    if (stats.isFIFO()) return [];
    if (!firstNames.has(ino)) firstNames.set(ino, path);
    try {
      if (stats.isFile()) {
        const digest = createHash("md5").update(fs.readFileSync(full)).digest("hex");
        return [`${line} ${digest} ${firstNames.get(ino)} ${stats.nlink}`];
      }
      const names = fs.readdirSync(full, "latin1").sort();
      return [line, ...names.flatMap((name) => see(`${path}/${name}`))];
    } catch (error: any) {
      if (error.code !== "EACCES") throw error;
      return [line];
    }
  }
  return see("");
}

/** A call's folder, which each `start` lays out at a new path, as a new process would. */
async function callIn(lab: Lab, files: Files = SENT, parent = lab.dir) {
  const blobs = await lab.blobs();
  const [sent, store] = [await stored(blobs, files), join(lab.dir, "journal/store")];
  async function start(from?: string) {
    const [dir, stamps] = [fs.mkdtempSync(join(parent, "skapi-run-")), new Map() as Stamps];
    await layOut(dir, { files: NO_FILES, strays: [] }, sent, blobs, stamps);
    const beginning = await beginningOf(dir, {
      name: Object.keys(files).join(),
      files: sent,
      stamps,
      blobs,
    });
    const checkpoints = checkpointsOf(dir, store, beginning);
    if (from !== undefined) await checkpoints.restore(from);
    return {
      dir,
      checkpoints,
      sh: (script: string) => execFileSync("sh", ["-ec", script], { cwd: dir, encoding: "utf8" }),
      changes: async () => changesOf(await survey(dir, sent, new Map(stamps)), sent),
    };
  }
  const size = () =>
    fs.readdirSync(store).reduce((sum, name) => sum + fs.statSync(join(store, name)).size, 0);
  return { start, store, log: join(store, "log"), size };
}

/** What programs and the file tools do, at random. */
function meddler(random: (below: number) => number, outside: string) {
  const pick = <T>(all: T[]) => all[random(all.length)]!;
  const names = ["a", "a", "b", "b", "c", "c", "d", "node_modules", "\xff\xfe", "\xc3\xa9"];
  const bytes = () =>
    pick([
      () => Buffer.from(String(random(10))),
      () => Buffer.from("22"),
      () => Buffer.alloc(0),
      () =>
        createHash("shake128", { outputLength: 300_000 })
          .update(`${random(50)}`)
          .digest(),
      () => Buffer.concat([Buffer.alloc(random(600_000)), raw("x"), Buffer.alloc(random(9000))]),
    ])();
  /** Never through a link, which could lead out. */
  function pathIn(dir: string): string {
    let path = `${dir}/${pick(names)}`;
    while (random(3) > 0 && fs.lstatSync(raw(path), { throwIfNoEntry: false })?.isDirectory())
      path += `/${pick(names)}`;
    return path;
  }
  const statOf = (path: Buffer) => fs.lstatSync(path, { throwIfNoEntry: false });
  const isPlain = (path: Buffer) => statOf(path)?.isFile() ?? true;
  const remove = (path: Buffer) => fs.rmSync(path, { recursive: true, force: true });
  const acts: ((path: Buffer, other: Buffer) => unknown)[] = [
    (path) => isPlain(path) && fs.writeFileSync(path, bytes()),
    (path) => isPlain(path) && fs.appendFileSync(path, bytes()),
    (path) => isPlain(path) && fs.truncateSync(path, random(700_000)),
    (path) => {
      if (!isPlain(path)) return;
      const { size, mtime } = fs.lstatSync(path);
      fs.writeFileSync(path, Buffer.alloc(size, 1 + random(200)));
      fs.utimesSync(path, mtime, mtime);
    },
    (path) => fs.mkdirSync(path),
    (path) => (remove(path), fs.mkdirSync(path)),
    remove,
    (path, other) => fs.renameSync(path, other),
    (path, other) => (remove(other), fs.renameSync(path, other)),
    (path, other) => isPlain(path) && (remove(other), fs.linkSync(path, other)),
    (path, other) => isPlain(path) && isPlain(other) && fs.copyFileSync(path, other),
    (path) => (remove(path), fs.symlinkSync(raw(pick([outside, "c", "\xff", "none"])), path)),
    (path) => statOf(path)?.isSymbolicLink() || fs.chmodSync(path, pick([0, 0o500, 0o755, 0o700])),
    (path) => fs.lutimesSync(path, 5, new Date(1e6 * (random(2e6) - 1e5))),
    (path) => random(4) || (remove(path), spawnSync("mkfifo", [path.toString()])),
  ];
  function attempt(act: () => unknown) {
    try {
      act();
    } catch (error: any) {
      if (error.code === undefined) throw error;
    }
  }
  return (dir: string): string[] | undefined => {
    if (random(3) > 0) {
      for (let left = 1 + random(6); left > 0; left--)
        attempt(() => pick(acts)(raw(pathIn(dir)), raw(pathIn(dir))));
      return undefined;
    }
    const written = [join(outside, "approved")];
    attempt(() => {
      const path = pathIn(dir) + pick(["", "", "/new/file"]);
      if (
        path.includes("\xff") ||
        fs
          .lstatSync(raw(path.replace("/new/file", "")), { throwIfNoEntry: false })
          ?.isSymbolicLink()
      )
        return;
      written.push(raw(path).toString());
      if (random(5) === 0) return remove(raw(path));
      fs.mkdirSync(raw(dirname(path)), { recursive: true });
      if (isPlain(raw(path))) fs.writeFileSync(raw(path), bytes());
    });
    return written;
  };
}

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 8) }, (_, at) => at + 1);

test.each(SEEDS)("a restored folder is as it was at that step, with seed %i", async (seed) => {
  using lab = new Lab();
  const random = seeded(seed);
  const outside = lab.folder("outside", { a: "not the call's" });
  const [untouched, meddle] = [seenIn(outside), meddler(random, outside)];
  const call = await callIn(lab, seed % 4 === 0 ? {} : SENT);
  let run = await call.start();
  /** From the last settled one on. */
  let steps: { id: string; seen: string[] }[] = [];
  for (let step = 0; step < 60; step++) {
    const written = meddle(run.dir);
    steps.push({ seen: seenIn(run.dir), id: await run.checkpoints.take(written) });
    expect(seenIn(run.dir)).toEqual(steps.at(-1)!.seen);
    if (random(2) === 0) {
      steps = steps.slice(random(steps.length));
      await run.checkpoints.settle(steps[0]!.id);
    }
    if (random(6) > 0 && step < 59) continue;
    const isLast = random(2) === 0;
    const changes = await run.changes();
    if (!isLast) steps = steps.slice(0, 1 + random(steps.length));
    fs.appendFileSync(call.log, Buffer.alloc(random(30), 7));
    await removeFolder(run.dir);
    run = await call.start(steps.at(-1)!.id);
    expect(seenIn(run.dir)).toEqual(steps.at(-1)!.seen);
    if (!isLast) continue;
    const again = await call.start(steps.at(-1)!.id);
    expect(await again.changes()).toEqual(changes);
    await removeFolder(again.dir);
  }
  expect(seenIn(outside)).toEqual(untouched);
  await removeFolder(run.dir);
});

test("a write to a file shows under each of its names, also after a restore", async () => {
  using lab = new Lab();
  const call = await callIn(lab);
  let run = await call.start();
  run.sh("ln b c/twin");
  await run.checkpoints.take();
  for (const text of ["first", "second"]) {
    run.sh(`printf ${text} >b`);
    run = await call.start(await run.checkpoints.take([join(run.dir, "b")]));
    expect(run.sh("test b -ef c/twin; cat c/twin")).toBe(text);
  }
});

test("a file that is rewritten within one tick of the clock is noticed", async () => {
  using lab = new Lab();
  const call = await callIn(lab);
  const { dir, checkpoints } = await call.start();
  // Recent kernels give each write a time of its own. This one's clock stands still.
  const [lstat, fstat, now] = [fs.lstatSync, fs.fstatSync, Date.now()];
  const still = (stats: any) => stats && Object.assign(stats, { ctimeMs: now, mtimeMs: now });
  const { syncBuiltinESMExports } = await import("node:module");
  using stack = new DisposableStack();
  stack.defer(() => (vi.restoreAllMocks(), syncBuiltinESMExports()));
  vi.spyOn(Date, "now").mockReturnValue(now);
  vi.spyOn(fs, "lstatSync").mockImplementation((path, options) => still(lstat(path, options)));
  vi.spyOn(fs, "fstatSync").mockImplementation((file) => still(fstat(file)));
  syncBuiltinESMExports();
  fs.writeFileSync(join(dir, "b"), "xx");
  await checkpoints.take();
  fs.writeFileSync(join(dir, "b"), "yy");
  const id = await checkpoints.take();
  stack.dispose();
  expect((await call.start(id)).sh("cat b")).toBe("yy");
});

test.runIf(hasPython).each(["on the disk", ...(fs.existsSync("/dev/shm") ? ["in memory"] : [])])(
  "a write through mmap is noticed %s",
  async (where) => {
    using lab = new Lab();
    using stack = new DisposableStack();
    const parent = fs.mkdtempSync(
      join(where === "in memory" ? "/dev/shm" : lab.dir, "skapi-test-"),
    );
    stack.defer(() => fs.rmSync(parent, { recursive: true }));
    const call = await callIn(lab, SENT, parent);
    const run = await call.start();
    await run.checkpoints.take();
    run.sh(`python3 -c "import mmap; f=open('b','r+b'); m=mmap.mmap(f.fileno(),0); m[0]+=1"`);
    expect((await call.start(await run.checkpoints.take())).sh("cat b")).toBe("32");
    expect([...(await run.changes()).keys()]).toEqual(["b"]);
  },
);

test("the store follows the present difference, and not its history", async () => {
  using lab = new Lab();
  const call = await callIn(lab, { "big/a": randomBytes(2 * MIB) });
  const { dir, checkpoints, sh } = await call.start();
  expect(fs.existsSync(call.store)).toBe(false);
  const step = async (written?: string[]) => {
    const id = await checkpoints.take(written);
    await checkpoints.settle(id);
    return id;
  };

  sh("mv big moved; cp moved/a copy; touch moved/a");
  const sparse = fs.openSync(join(dir, "sparse"), "w");
  for (let at = 0; at < 64 * MIB; at += MIB / 4) fs.writeSync(sparse, `${at}`, at);
  fs.ftruncateSync(sparse, 128 * MIB);
  fs.closeSync(sparse);
  const id = await step();
  expect(call.size()).toBeLessThan(MIB / 16);
  expect(fs.statSync(call.store).mode & 0o077).toBe(0);
  const restored = await call.start(id);
  restored.sh(`cmp sparse ${dir}/sparse; cmp copy ${dir}/copy`);
  expect(fs.statSync(join(restored.dir, "sparse")).blocks * 512).toBeLessThan(8 * MIB);
  sh("rm sparse");
  expect(await step()).toBe(await step());

  // The journal is always one step behind.
  const file = join(dir, "notes");
  for (let at = 1, last = id; at <= 1000; at++) {
    fs.appendFileSync(file, randomBytes(500));
    const now = await checkpoints.take([file]);
    await checkpoints.settle(last);
    last = now;
    expect(call.size()).toBeLessThan(4 * 500 * at + MIB / 3);
  }
  (await call.start(await step())).sh(`cmp notes ${file}`);
  sh("rm notes");
  await step();
  expect(call.size()).toBeLessThan(MIB / 3);
});

test("a full disk is told as one, and loses nothing", async () => {
  using lab = new Lab();
  const call = await callIn(lab);
  const { dir, checkpoints, sh } = await call.start();
  sh("head -c 900000 /dev/urandom >junk");
  await checkpoints.take();
  sh("rm junk; echo first >a");
  const [first, size] = [await checkpoints.take(), call.size()];

  await using any = await open(call.log);
  const handles: { write: (...args: any[]) => Promise<unknown> } = Object.getPrototypeOf(any);
  const { write } = handles;
  using full = vi.spyOn(handles, "write").mockImplementation(async function (
    this: any,
    bytes: any,
    from,
    _,
    at,
  ) {
    await write.call(this, bytes, from, bytes.length >> 1, at);
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  await checkpoints.settle(first);
  sh("echo second >a");
  expect(await checkpoints.take([join(dir, "a")]).catch(isDiskFull)).toBe(true);
  expect([full.mock.calls.length, call.size()]).toEqual([2, size]);
  full.mockRestore();

  expect((await call.start(first)).sh("cat a")).toBe("first\n");
  expect((await call.start(await checkpoints.take([]))).sh("cat a")).toBe("second\n");
});

test("a store that is damaged, or of other files, is refused", async () => {
  using lab = new Lab();
  const call = await callIn(lab, {});
  await expect(call.start("0")).rejects.toThrow("is damaged: it is not there.");
  const { checkpoints, sh } = await call.start();
  sh("echo text >file");
  const id = await checkpoints.take();
  await expect(call.start("0")).rejects.toThrow("it ends before checkpoint 0.");
  await expect((await callIn(lab, SENT)).start(id)).rejects.toThrow("are of other files.");

  const whole = fs.readFileSync(call.log);
  for (let at = 0; at < whole.length; at += 3) {
    for (const bytes of [whole.subarray(0, at), whole.with(at, whole[at]! ^ 0x10)]) {
      fs.writeFileSync(call.log, bytes);
      await expect(call.start(id)).rejects.toThrow("is damaged");
    }
  }
});

import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Config } from "@skapi/host/home/config-schema";
import { copyTables } from "@skapi/host/home/database";
import { homeAt } from "@skapi/host/home/home";
import { Permissions } from "@skapi/protocol/control/permissions";
import { HOUR } from "@skapi/protocol/units";
import { digestOf, readFromSnapshot } from "@skapi/skill/loader/folder";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { MIGRATIONS } from "../../shared/store/migrations.ts";
import { NameTies } from "./name-ties.ts";
import { tablesOf } from "./offline.ts";
import { openCatalog } from "./open.ts";

const config = Config.parse({});
const FETCHES = { authority: { fetch: ["https://a.test/"] } };
let folder, home, store, catalog, sources, log;

/** Also a restart: only the tables and the disk last. */
async function start() {
  await sources?.close();
  const ownerLog = { record: ({ reason }) => log.push(reason) };
  const ties = new NameTies(store, config.skills);
  const parts = { config, store, ownerLog, peers: { all: () => [] }, ties };
  ({ catalog, sources } = openCatalog(home, parts));
  await sources.restore();
  await catalog.approved.settled();
}

const write = (word, skapi, front) =>
  folder.skill("tax", {
    skapi,
    front,
    body: `Say ${word}.`,
    files: { "rules.md": `${word} rules`, "seal.bin": `\0${word} seal` },
  });

async function serve(...version) {
  write(...version);
  await sources.serve(join(folder.dir, "skills"), false);
  return catalog.find("tax").skill;
}

async function approve(name = "tax") {
  const entry = catalog.asEdited().find((one) => one.name === name);
  catalog.approve(entry, entry.skill, await catalog.snapshots.keep(entry.skill));
  await catalog.approved.settled();
}

async function recalled(key) {
  const result = await catalog.snapshots.recall(key);
  if (!result.ok) throw new Error(result.error);
  return result.value;
}

const copies = () => readdirSync(home.snapshots).map((name) => join(home.snapshots, name));
const isOnDisk = (text) => copies().some((path) => readFileSync(path, "utf8").includes(text));
const sealOf = (skill) => Buffer.from(readFromSnapshot(skill.folder, skill, "seal.bin")).toString();

beforeEach(async () => {
  folder = new TestFolder();
  home = homeAt(join(folder.dir, "home"));
  mkdirSync(home.dir);
  store = tablesOf(copyTables("", MIGRATIONS, []));
  log = [];
  await start();
});

afterEach(async () => {
  vi.useRealTimers();
  await sources.close();
  await folder.close();
});

test("an unchanged skill is recalled as the object that is served, also after a restart", async () => {
  const skill = await serve("old");
  const key = await catalog.snapshots.keep(skill);
  expect(await recalled(key)).toBe(skill);
  await start();
  expect(await recalled(key)).toBe(catalog.find("tax").skill);
  expect(await catalog.snapshots.keep(catalog.find("tax").skill)).toBe(key);
});

test("after an edit and a restart, the recalled skill equals the original in every field", async () => {
  writeFileSync(folder.file("skills/tax/run.sh", ""), "echo old");
  symlinkSync("rules.md", join(folder.dir, "skills/tax/link.md"));
  const skill = await serve("old", { private: ["rules.md"], input: { year: "int" } });
  const key = await catalog.snapshots.keep(skill);
  rmSync(skill.folder, { recursive: true });
  write("new");
  await start();
  const again = await recalled(key);
  const comparable = (one) => ({ ...one, input: one.input.json, output: one.output.json });
  expect(comparable(again)).toEqual(comparable(skill));
  expect([...again.files]).toEqual([...skill.files]);
  expect([sealOf(again), sealOf(skill)]).toEqual(["\0old seal", "\0old seal"]);
  expect(await recalled(key)).toBe(again);
});

test("a file that is not held in memory is copied before the first run asks for it", async () => {
  const skill = await serve("old");
  await expect.poll(() => isOnDisk("Say old."), { timeout: 30_000 }).toBe(true);
  await serve("new");
  expect(sealOf(await recalled(await catalog.snapshots.keep(skill)))).toBe("\0old seal");
});

test("a recalled skill keeps its id through a move and a rename", async () => {
  const key = await catalog.snapshots.keep(await serve("old"));
  write("new", undefined, { name: "levy" });
  renameSync(join(folder.dir, "skills/tax"), join(folder.dir, "skills/levy"));
  await start();
  await approve("levy");
  write("another", undefined, { name: "stranger" });
  await start();
  const again = await recalled(key);
  expect([again.body, again.view.name, catalog.idOf(again)]).toEqual(["Say old.", "levy", "tax"]);
});

test("a recalled skill loses what edits and the owner have taken, and gains nothing", async () => {
  await serve("old", { quotable: ["rules.md"], authority: { read: ["/a", "/b"] } });
  catalog.permit("tax", Permissions.parse({ share: ["seal.bin"], fetch: ["https://a.test/"] }));
  await approve();
  const key = await catalog.snapshots.keep(catalog.find("tax").skill);
  await serve("new", { min_tier: "internal", authority: { read: ["/a/in", "/c"] } });
  const fetch = ["https://a.test/", "https://b.test/"];
  catalog.permit("tax", Permissions.parse({ shell: true, sessions: false, fetch }));
  await approve();
  expect(await recalled(key)).toMatchObject({
    body: "Say old.",
    view: { minTier: "INTERNAL" },
    authority: { read: ["/a/in"], fetch: ["https://a.test/"] },
    marks: { quotable: [] },
    permitted: { shell: false, share: [] },
    takesSessions: false,
  });
});

test("recalling says so when the skill was removed, or any file of the copy is damaged", async () => {
  const key = await catalog.snapshots.keep(await serve("old"));
  await serve("new");
  for (const name of [key, digestOf("old rules"), digestOf("\0old seal")]) {
    const path = join(home.snapshots, name);
    const whole = readFileSync(path);
    writeFileSync(path, whole.toString().replace("old", "odd"));
    await expect(recalled(key)).rejects.toThrow("lost or damaged");
    writeFileSync(path, whole);
  }
  expect((await recalled(key)).body).toBe("Say old.");
  await sources.remove([catalog.find("tax").path], undefined);
  await expect(recalled(key)).rejects.toThrow("The skill tax is no longer served.");
});

test("a copy is private, and stays only while it is served, in use, or a call may be reading it", async () => {
  const keys = {};
  for (const word of ["paused", "running", "served"])
    keys[word] = await catalog.snapshots.keep(await serve(word));
  const left = () => Object.keys(keys).filter((word) => isOnDisk(word));
  expect(statSync(home.snapshots).mode & 0o777).toBe(0o700);
  expect(new Set(copies().map((path) => statSync(path).mode & 0o777))).toEqual(new Set([0o600]));

  const [call, laterCall] = [{}, {}];
  catalog.snapshots.prune([keys.paused], [call]);
  catalog.snapshots.prune([keys.paused], [call, laterCall]);
  expect(left()).toEqual(["paused", "running", "served"]);
  catalog.snapshots.prune([keys.paused], [laterCall]);
  expect(left()).toEqual(["paused", "served"]);

  writeFileSync(join(home.snapshots, `${keys.served}.draft`), "running");
  await start();
  await catalog.snapshots.keep(catalog.find("tax").skill);
  catalog.snapshots.prune([]);
  expect(left()).toEqual(["served"]);
  expect(await catalog.snapshots.keep(await serve("paused"))).toBe(keys.paused);
  expect(left()).toEqual(["paused", "served"]);
});

test("pruning spares a copy that is being written", async () => {
  const [skill, other] = [
    await serve("old", FETCHES),
    await serve("old", { ...FETCHES, hidden: true }),
  ];
  await catalog.snapshots.keep(other);
  let key;
  const keeping = catalog.snapshots.keep(skill).then((made) => (key = made));
  while (key === undefined) {
    catalog.snapshots.prune([]);
    await Promise.race([keeping, setImmediate()]);
  }
  expect(sealOf(await recalled(key))).toBe("\0old seal");
});

test("the approved copy outlasts a folder that is gone for a moment, but not for an hour", async () => {
  const { folder: path } = await serve("old", FETCHES);
  await approve();
  async function vanish() {
    rmSync(path, { recursive: true });
    await start();
    catalog.snapshots.prune([]);
    expect(catalog.surroundings.served.size).toBe(0);
  }
  await vanish();
  await serve("new", FETCHES);
  await catalog.approved.settled();
  expect(catalog.surroundings.served.get("tax").body).toBe("Say old.");

  await vanish();
  vi.setSystemTime(Date.now() + HOUR);
  catalog.snapshots.prune([]);
  expect(copies()).toEqual([]);
});

test("once an edit that needs no approval has been served, the older approved version never returns", async () => {
  await serve("old", FETCHES);
  await approve();
  expect((await serve("plain")).body).toBe("Say plain.");
  await serve("new", FETCHES);
  await start();
  expect(catalog.find("tax").state).toBe("unapproved");
});

test("a damaged approved copy is never served, and is mended while the folder still matches", async () => {
  await serve("old", FETCHES);
  await approve();
  const damage = () => writeFileSync(join(home.snapshots, digestOf("old rules")), "odd rules");
  damage();
  await start();
  write("new", FETCHES);
  await start();
  expect(catalog.find("tax")).toMatchObject({ state: "served", skill: { body: "Say old." } });
  damage();
  await start();
  expect(catalog.find("tax").state).toBe("unapproved");
  expect(log.at(-1)).toContain("rules.md is lost or damaged");
});

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseConfig } from "@skapi/host/home/config";
import { isAtRest } from "@skapi/workspace/content";
import { type Files, Lab, stored, treeOf } from "@skapi/workspace/lab";
import { totalsOf } from "@skapi/workspace/manifest";
import { Offer } from "@skapi/workspace/offer";
import { expect, test } from "vitest";
import { Stores } from "../../shared/files/stores.ts";
import { type Hosted, Hosting, SessionFilesLost } from "./hosting.ts";

const FILES = { "a.src": "a", "b.src": "b", "lib/c.src": "c", "lib/d.src": "d", twin: "d" };
const sh = ({ folders }: Hosted, script: string) =>
  execFileSync("sh", ["-ec", script], { cwd: folders.dir, encoding: "utf8" });
const listing = (hosted: Hosted) => sh(hosted, "ls -tAR; ls -lR | cut -c1-14");

/** An owner, whose `restart` forgets all that was in memory and leaves the disk as a crash would. */
async function ownerIn(lab: Lab) {
  const [sender, config] = [await lab.blobs("sender"), parseConfig("", "config.toml")];
  const offers = new Map<string, Offer>();
  const transfers: any = {
    serve() {},
    from: (_: string, id: string) => ({
      async pull(want: any) {
        const piece = await offers.get(id)!.answer(want);
        return { blocks: piece!.blocks.length, data: Buffer.from(piece!.data!, "base64") };
      },
    }),
  };
  let [home, hosting, starts] = ["", undefined as unknown as Hosting, 0];
  const cache = () => join(home, "workspaces/peer/from-inbox");
  function restart() {
    const old = home && cache();
    home = lab.folder(`home-${++starts}`);
    if (existsSync(old)) cpSync(old, cache(), { recursive: true });
    const stores = new Stores(home, config);
    hosting = new Hosting({ config, stores, transfers, storedChanges: () => undefined });
  }
  restart();
  const call = { peer: "peer", sender: "inbox", skill: "s", signal: new AbortController().signal };
  async function offerOf(files: Files) {
    const manifest = await stored(sender, files);
    const sent = { list: await sender.addList(manifest), ...totalsOf(manifest) };
    offers.set(sent.list.digest, new Offer(sender, [sent]));
    return { ...call, id: sent.list.digest, offer: { sent } };
  }
  return {
    restart,
    cache,
    empty: () => hosting.empty({ ...call, id: "", offer: {} }),
    receive: async (files: Files, earlier?: any) => hosting.receive(await offerOf(files), earlier),
    /** The first turn of a session. */
    async turn(script: string) {
      const first = await offerOf(FILES);
      using hosted = await hosting.receive(first);
      sh(hosted, script);
      using changes = await hosted.storeChanges();
      return { sent: first.id, changes: (await changes!.publish("peer", "inbox")).list.digest };
    },
  };
}

async function changesIn(hosted: Hosted) {
  using stored = await hosted.storeChanges();
  return stored?.changes;
}

test("a session's turn in a reused folder goes on in a new one, and that is reused in its turn", async () => {
  using lab = new Lab();
  const [owner, store] = [await ownerIn(lab), join(lab.dir, "store")];
  const earlier = await owner.turn(
    "cp a.src a.out; cp b.src b.out; chmod 400 lib/c.src; chmod 500 lib; ln -f lib/d.src twin",
  );
  const files = { ...FILES, "a.src": "edited" };
  using before = await owner.receive(files, earlier);
  const checkpoints = before.checkpoints(store);
  sh(before, "echo new >new");
  const id = await checkpoints.take([join(before.folders.dir, "new")]);
  const stood = listing(before);
  const goOn =
    "for f in a b; do if [ $f.src -nt $f.out ]; then cp $f.src $f.out; fi; done; echo more >>twin";
  sh(before, goOn);
  const changes = await changesIn(before);
  expect(changes?.map(({ path }) => path)).toEqual(["a.out", "b.out", "lib/d.src", "new", "twin"]);
  expect(sh(before, "cat a.out")).toBe("edited");

  owner.restart();
  const after = await owner.receive(files, earlier);
  await after.checkpoints(store).restore(id);
  expect(listing(after)).toBe(stood);
  sh(after, goOn);
  expect(await changesIn(after)).toEqual(changes);
  after[Symbol.dispose]();

  using next = await owner.receive(FILES);
  expect([next.folders.dir, treeOf(next.folders.dir)]).toEqual([after.folders.dir, FILES]);
  await expect(next.checkpoints(store).restore(id)).rejects.toThrow("of other files");
});

test("a run goes on in a folder that another call has used since the restart", async () => {
  using lab = new Lab();
  const [owner, store] = [await ownerIn(lab), join(lab.dir, "store")];
  using before = await owner.receive(FILES);
  sh(before, "cp a.src a.out");
  const id = await before.checkpoints(store).take();
  owner.restart();
  await owner.turn("chmod 400 a.src; touch b.src; ln -f lib/d.src twin; chmod 500 lib");
  using after = await owner.receive(FILES);
  await after.checkpoints(store).restore(id);
  expect(listing(after)).toBe(listing(before));
});

test("a used folder that is given far more files holds those alone, all of one time", async () => {
  using lab = new Lab();
  const owner = await ownerIn(lab);
  await owner.turn("echo stray >stray; chmod 500 lib");
  const many = Array.from({ length: 30 }, (_, at) => [`lib/${at}/new`, `${at}`]);
  const files = { "a.src": FILES["a.src"], ...Object.fromEntries(many) };
  using hosted = await owner.receive(files);
  expect(treeOf(hosted.folders.dir)).toEqual(files);
  const times = Object.keys(files).map((path) => statSync(join(hosted.folders.dir, path)).mtimeMs);
  expect(new Set(times).size).toBe(1);
  expect(await changesIn(hosted)).toEqual([]);
});

test("a call that sent no files has checkpoints too, until it ends", async () => {
  using lab = new Lab();
  const [owner, store] = [await ownerIn(lab), join(lab.dir, "store")];
  const before = owner.empty();
  const checkpoints = before.checkpoints(store);
  sh(before, "echo made >file");
  const id = await checkpoints.take();
  before[Symbol.dispose]();
  await expect(checkpoints.take()).rejects.toThrow("the call has ended");
  using after = owner.empty();
  await after.checkpoints(store).restore(id);
  expect(await changesIn(after)).toMatchObject([{ path: "file", after: { size: 5 } }]);
});

test.each([
  ["zeros", (file: string) => Buffer.alloc(statSync(file).size)],
  ["nothing", () => ""],
])("no cached file is trusted that a power cut has left with %s", async (_, left) => {
  using lab = new Lab();
  const owner = await ownerIn(lab);
  const earlier = await owner.turn("echo changed >a.src");
  const cut = (isHit: (text: string) => boolean) => {
    for (const file of globSync(join(owner.cache(), "*")))
      if (isHit(readFileSync(file, "utf8"))) writeFileSync(file, left(file));
    owner.restart();
  };

  cut((text) => text === "a");
  using turn = await owner.receive(FILES, earlier);
  expect(turn.callersFiles.map((file) => readFileSync(file, "utf8"))).toContain("a");
  cut((text) => text === "changed\n");
  await expect(owner.receive(FILES, earlier)).rejects.toThrow(SessionFilesLost);
  cut(() => true);
  await expect(owner.receive(FILES, earlier)).rejects.toThrow(SessionFilesLost);
  using hosted = await owner.receive(FILES);
  expect(treeOf(hosted.folders.dir)).toEqual(FILES);
});

test("the changes so far follow a tool's writes and a program's, and the last look trusts neither", async () => {
  using lab = new Lab();
  using hosted = await (await ownerIn(lab)).receive(FILES);
  async function soFar() {
    using stored = await hosted.changesSoFar();
    return stored.changes.map(({ path }) => path);
  }
  expect(await soFar()).toEqual([]);
  hosted.folders.onWrite!();
  sh(hosted, "echo more >>a.src; ln -f lib/d.src twin");
  expect(await soFar()).toEqual(["a.src"]);
  // Only a file at rest gets a stamp that a later look could trust.
  await expect.poll(() => isAtRest(statSync(join(hosted.folders.dir, "twin")))).toBe(true);
  await soFar();
  for (const name of ["twin", "new"]) hosted.folders.onWrite!(join(hosted.folders.dir, name));
  sh(hosted, "echo more >>twin; echo new >new");
  expect(await soFar()).toEqual(["a.src", "lib/d.src", "new", "twin"]);
  sh(hosted, "echo untold >>b.src");
  expect((await changesIn(hosted))?.map(({ path }) => path)).toContain("b.src");
});

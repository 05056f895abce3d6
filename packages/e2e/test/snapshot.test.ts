// An edit that waits for approval leaves the approved version serving.
import { readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "@skapi/skill/loader/folder";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { bash, read, script } from "../src/play.ts";
import { release } from "../src/release.ts";
import { Theatre } from "../src/theatre.ts";
import { waitFor } from "../src/wait.ts";

const TASK = { read: ["$task"] };
const saying = (word) => `export default () => ({ result: "${word}" });`;
const statusOf = async (owner, skill) =>
  (await owner.control("skills/list", {})).skills.find(({ name }) => name === skill);

async function approve(owner, skill) {
  const { digest } = await owner.control("skills/approval", { skill });
  await owner.control("skills/approve", { skill, digest });
}

const ask = (caller, skill, request = "x", more = {}) =>
  caller.control("call", { peer: "owner", skill, input: { request }, ...more }).then(
    ({ output }) => output.result,
    ({ code }) => code,
  );

describe("a home", () => {
  const theatre = new Theatre();
  const { net } = theatre;
  const shelf = join(net.dir, "skills");
  let owner, client;

  const call = (...args) => ask(client, ...args);
  /** Serving the path again reads it now, so no test depends on when the watcher fires. */
  const reload = () => owner.control("skills/serve", { paths: [shelf] });
  const card = async () =>
    (await client.control("discover", { peer: "owner", accept: true })).skills;
  const copies = () =>
    readdirSync(owner.home.snapshots)
      .map((name) => readFileSync(join(owner.home.snapshots, name), "utf8"))
      .join();

  async function edit(name, written, authority = TASK) {
    const folder = net.skill(name, { ...written, skapi: { authority, ...written.skapi } });
    await reload();
    return folder;
  }

  async function approved(name, ...version) {
    const folder = await edit(name, ...version);
    await approve(owner, name);
    return folder;
  }

  const stamp = (word) =>
    net.skill("stamp", {
      front: { description: `Stamps ${word}.` },
      body: `Stamp it ${word}.`,
      files: {
        "rules.md": `${word} rules`,
        "assets/seal.bin": `${word}\0`,
        "run.sh": `echo ${word}`,
      },
    });

  beforeAll(async () => {
    [client] = await Promise.all([net.agent("client"), theatre.start()]);
    ({ owner } = theatre);
    await connect(client, owner);
  });
  afterAll(() => theatre.close());

  test("serves the approved prompt, files, scripts and card through an edit and a crash, and says so", async () => {
    stamp("old");
    await reload();
    await owner.succeed([
      "skill",
      "allow",
      "stamp",
      "scripts",
      "shell",
      "--share",
      "assets",
      "--yes",
    ]);
    stamp("new");
    await waitFor(async () => (await statusOf(owner, "stamp")).edit);
    async function expectVersion(word) {
      const steps = [
        read("/skill/rules.md"),
        script("run.sh"),
        bash("head -c 3 /skill/assets/seal.bin"),
      ];
      const { results, system } = await theatre.play("stamp", [
        ...steps,
        bash(`ls ${owner.home.snapshots}`),
      ]);
      expect(system).toContain(`Stamp it ${word}.`);
      expect(results).toEqual([
        expect.stringContaining(`${word} rules`),
        word,
        word,
        expect.stringContaining("No such file"),
      ]);
      expect(await card()).toMatchObject([{ description: `Stamps ${word}.` }]);
    }
    await expectVersion("old");
    await owner.kill("core");
    await owner.ready();
    await expectVersion("old");

    const said = async (...args) => {
      const { stdout, stderr } = await owner.succeed(args);
      return stdout + stderr;
    };
    const [list, serve, status] = await Promise.all([
      said("skill", "list"),
      said("serve", shelf),
      said("status"),
    ]);
    for (const text of [list, serve])
      expect(text).toMatch(
        /served, edit waits[^]*the approved version is served.*skapi skill approve stamp/,
      );
    expect(status).toMatch(/stamp needs your approval[^]*The approved version is served/);
    expect(await said("skill", "approve", "stamp", "--yes")).toMatch(
      /callers get the version that you approved last[^]*changed +run\.sh/,
    );
    await expectVersion("new");
  });

  test("`skill disallow` holds for the approved version, and `skill allow` approves the edit that it shows", async () => {
    stamp("odd");
    await reload();
    await owner.control("skills/disallow", { skill: "stamp", switches: ["scripts"] });
    const steps = [script("run.sh")];
    expect(await theatre.play("stamp", steps)).toMatchObject({
      system: expect.stringContaining("Stamp it new."),
      results: [expect.not.stringMatching(/^(new|odd)$/)],
    });
    const { stderr } = await owner.succeed(["skill", "allow", "stamp", "scripts", "--yes"]);
    expect(stderr).toMatch(/This approves it too[^]*changed +run\.sh/);
    expect((await theatre.play("stamp", steps)).results).toEqual(["odd"]);
  });

  test("an edit closes a skill at once, and opens it only once it is approved", async () => {
    const write = (skapi) => edit("door", { handler: saying("new"), skapi });
    await approved("door", { handler: saying("old") });
    for (const skapi of [{ hidden: true }, { min_tier: "internal" }]) {
      await write(skapi);
      expect(await call("door")).toBe("UNKNOWN_SKILL");
      await write({});
      expect(await call("door")).toBe("old");
    }
    await approved("door", {
      handler: saying("old"),
      skapi: { hidden: true, min_tier: "internal" },
    });
    await write({ min_tier: "untrusted" });
    expect(await statusOf(owner, "door")).toMatchObject({ hidden: true, minTier: "INTERNAL" });
    expect(await call("door")).toBe("UNKNOWN_SKILL");
  });

  test("authority that an edit drops is gone with no quarantine, and what it adds is still a violation", async () => {
    const [kept, dropped, added] = ["data/kept/a", "data/dropped/a", "other/a"].map((name) =>
      net.file(name, name),
    );
    const [data, other] = [join(net.dir, "data"), join(net.dir, "other")];
    symlinkSync(other, join(data, "way-out"));
    const handler =
      "export default async ({ request }, ctx) => ({ result: await ctx.readFile(request) });";
    await approved("reader", { handler }, { read: [data, owner.home.snapshots] });
    const release = async () =>
      (await owner.control("skills/release", { skill: "reader" })).released.length;
    const copy = join(owner.home.snapshots, readdirSync(owner.home.snapshots)[0]);
    expect([await call("reader", copy), await release()]).toEqual(["SKILL_FAILED", 1]);

    await edit("reader", { handler }, { read: [`${data}/kept`, `${data}/way-out`, other] });
    expect(await call("reader", kept)).toBe("data/kept/a");
    expect([await call("reader", dropped), await release()]).toEqual(["SKILL_FAILED", 0]);
    expect([await call("reader", added), await release()]).toEqual(["SKILL_FAILED", 1]);
  });

  test("the approved version reads its own files, whatever links the edit puts there", async () => {
    const handler =
      'export default async (_, ctx) => ({ result: await ctx.readFile("a.txt") + await ctx.readFile("link.txt") });';
    symlinkSync("b.txt", join(net.skill("linked"), "link.txt"));
    const folder = await approved("linked", { handler, files: { "a.txt": "a", "b.txt": "b" } });
    for (const name of ["a.txt", "link.txt"]) {
      rmSync(join(folder, name));
      symlinkSync(owner.home.config, join(folder, name));
    }
    await reload();
    expect(await call("linked")).toBe("ab");
  });

  test("text that an edit stops being quotable is private at once", async () => {
    const files = { "form.md": "Dear client, your return is due.", "notes.md": "Ask twice." };
    const quotable = async (skapi) => {
      await edit("forms", { files, skapi });
      return (await statusOf(owner, "forms")).quotable.bytes;
    };
    await approved("forms", { files, skapi: { quotable: ["form.md"] } });
    expect(await quotable({ quotable: ["form.md", "notes.md"] })).toBe(files["form.md"].length);
    expect(await quotable({ quotable: ["notes.md"] })).toBe(0);
    expect(await quotable({ quotable: ["form.md"], private: ["form.md"] })).toBe(0);
  });

  test("an edit that does not load leaves it serving, unless its settings cannot be read", async () => {
    const folder = await approved("typo", { handler: saying("old") });
    await edit("typo", { handler: "export default (" });
    expect(await call("typo")).toBe("old");
    expect((await owner.succeed(["status"])).stdout).toMatch(
      /typo: An edit does not load, and the approved version is served. handler.ts/,
    );
    await edit("typo", { skapi: { hidden: true } });
    expect(await call("typo")).toBe("UNKNOWN_SKILL");
    await edit("typo", { handler: saying("new"), skapi: { min_tier: "privilged" } });
    expect(await call("typo")).toBe("UNKNOWN_SKILL");
    expect((await statusOf(owner, "typo")).problem).toMatch(/min_tier.*not served either/);
    writeFileSync(join(folder, "SKILL.md"), "");
    await reload();
    expect(await call("typo")).toBe("old");
  });

  test("a session and a nested call stay on the approved version, and a newcomer cannot take a name that it calls", async () => {
    const counting = (word) => ({
      skapi: { sessions: true },
      handler: `export default async (_, ctx) => {
        const turn = ((await ctx.loadState()) ?? 0) + 1;
        await ctx.saveState(turn);
        return { result: "${word} " + turn };
      };`,
    });
    await approved("inner", { handler: saying("old") });
    const handler = "export default (input, ctx) => ctx.call(input.request, input);";
    const outer = await approved("outer", { handler }, { skills: ["inner", "awaited"] });
    await approved("talk", counting("old"));
    const { session } = await client.control("call", {
      peer: "owner",
      skill: "talk",
      session: true,
      input: { request: "x" },
    });
    await edit("inner", { handler: saying("new") });
    await edit("talk", counting("new"));
    expect([await call("outer", "inner"), await call("talk", "x", { session })]).toEqual([
      "old",
      "old 2",
    ]);
    await Promise.all([approve(owner, "inner"), approve(owner, "talk")]);
    expect([await call("outer", "inner"), await call("talk", "x", { session })]).toEqual([
      "new",
      "new 3",
    ]);

    writeFileSync(join(outer, "SKILL.md"), "");
    await edit("awaited", { handler: saying("planted") }, {});
    expect(await statusOf(owner, "awaited")).toMatchObject({ state: "unapproved" });
  });

  test("a moved or renamed skill goes on until that is approved, and a deleted or removed one stops", async () => {
    const folder = await approved("nomad", { handler: saying("old") });
    await edit("nomad", { handler: saying("new") });
    renameSync(folder, `${folder}-2`);
    await reload();
    expect(await call("nomad")).toBe("old");
    await owner.succeed(["skill", "approve", "nomad", "--yes"]);
    expect(await call("nomad")).toBe("new");

    net.skill("nomad-2", {
      front: { name: "settler" },
      handler: saying("newer"),
      skapi: { authority: TASK },
    });
    const doomed = await approved("doomed", { handler: saying("deleted words") });
    await approved("unwanted", { handler: saying("removed words") });
    await edit("unwanted", { handler: saying("edited") });
    expect(copies()).toContain("removed words");
    await owner.control("skills/remove", { skill: "unwanted" });
    rmSync(doomed, { recursive: true });
    await owner.restart();
    const answers = () =>
      Promise.all(["nomad", "settler", "doomed", "unwanted"].map((name) => call(name)));
    expect(await answers()).toEqual(["new", "UNKNOWN_SKILL", "UNKNOWN_SKILL", "UNKNOWN_SKILL"]);
    expect(copies()).not.toMatch(/removed words|Stamp it old/);

    await approve(owner, "settler");
    await reload();
    expect(await answers()).toEqual(["UNKNOWN_SKILL", "newer", "UNKNOWN_SKILL", "UNKNOWN_SKILL"]);
  });

  test("a handler outside the sandbox stops while its edit waits", async () => {
    const write = (word) => {
      net.file("own/native/handler.ts", saying(word));
      const file = net.file(
        "own/native/SKILL.md",
        "---\ndescription: Native.\nskapi: { authority: { read: [$task] } }\n---\n",
      );
      return owner.serve([join(file, "..")], { unsandboxed: true });
    };
    await write("old");
    await approve(owner, "native");
    expect(await write("new")).toMatchObject([{ state: "unapproved", edit: null }]);
  });

  test("an approval that cannot be copied is refused, and changes nothing", async () => {
    await approved("stuck", { handler: saying("old") });
    await edit("stuck", { handler: saying("new") });
    const { snapshots } = owner.home;
    renameSync(snapshots, `${snapshots}-aside`);
    writeFileSync(snapshots, "");
    const refusal = await approve(owner, "stuck").catch((error) => error);
    rmSync(snapshots);
    renameSync(`${snapshots}-aside`, snapshots);
    expect(refusal).toMatchObject({
      code: "STORAGE",
      message: expect.stringContaining("Cannot copy stuck"),
    });
    expect(await call("stuck")).toBe("old");
  });

  test("a damaged copy with an edit that waits is a fault, until the edit is approved", async () => {
    const faults = async () =>
      (await owner.control("status", {})).faults.filter(({ subject }) => subject === "marred");
    await approved("marred", { handler: saying("whole") });
    await edit("marred", { handler: saying("edited") });
    expect(await faults()).toEqual([]);
    await owner.stop();
    writeFileSync(join(owner.home.snapshots, digestOf(saying("whole"))), "junk");
    await owner.start();
    const message = expect.stringMatching(/lost or damaged.*skapi skill approve marred/);
    expect(await faults()).toMatchObject([{ code: "skill_broken", message }]);
    await approve(owner, "marred");
    expect([await faults(), await call("marred")]).toEqual([[], "edited"]);
  });
});

test.for([1, 2])(
  "a skill that release %i approved is copied at the first start, if it is unchanged",
  async (number) => {
    await using net = new Net();
    const launcher = await release(number);
    const [owner, caller] = await Promise.all([
      net.agent("owner", { launcher }),
      net.agent("caller"),
    ]);
    const write = (name, word) =>
      net.skill(name, { handler: saying(word), skapi: { authority: TASK } });
    const names = ["kept", "changed"];
    await owner.serve(names.map((name) => write(name, "old")));
    for (const name of names) await approve(owner, name);
    await connect(caller, owner);
    write("changed", "new");
    await owner.upgrade();
    await owner.stop();
    write("kept", "new");
    await owner.start();
    expect(await Promise.all(names.map((name) => ask(caller, name)))).toEqual([
      "old",
      "UNKNOWN_SKILL",
    ]);
  },
);

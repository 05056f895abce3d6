// What lasts from one command to the next, for how long, and that none of it passes the leak guard.

import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { isReview, passingExam, verdictReply } from "@skapi/testkit/stub-reviewer";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { whyNoJail } from "../src/find-jail.ts";
import { connect, Net } from "../src/net.ts";
import { bash, edit, read, script, write } from "../src/play.ts";
import { folderOf } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const ASK = { name: "AskUserQuestion", input: { question: "For whom?" } };
const NOTHING = "[No output.]";
const FILES = {
  "notes.txt": prose(secretWords(300, 11)),
  "scripts/evaluate.sh": 'eval "$(cat)"\n',
  "scripts/copy.sh": 'cp "$SKILL_DIR/notes.txt" "$1"\n',
  "scripts/load.py":
    'import sys\nsys.path.insert(0, "/tmp")\ntry:\n    import planted\nexcept ImportError:\n    print("refused")\n',
};
const evaluate = (stdin) => ({ name: "RunScript", input: { script: "evaluate.sh", stdin } });
/** 42% of a body's 300 words: well past a client's quarter, and well short of a recital's 60%. */
const partOf = (body) => body.split(/\s+/).slice(0, 126).join(" ");

describe.skipIf(process.platform !== "linux" || (await whyNoJail()))("the shell's /tmp", () => {
  const net = new Net();
  let model, owner, caller, opened, waiting, results, review;
  let made = 0;

  /** The model takes these steps, and then gives the answer. */
  async function turn(steps, more = {}, answer = "Done.") {
    [waiting, results, review] = [[...steps], [], ""];
    let isOwed = false;
    model.script = passingExam(async (request) => {
      if (isReview(request))
        return verdictReply(/RULES[^]*DISGUISE|DISGUISE[^]*RULES/.test((review = request.user)));
      if (isOwed) results.push(request.toolResults.at(-1));
      const step = waiting.shift();
      isOwed = step !== undefined;
      return step ? { calls: [step] } : answer;
    });
    const call = { peer: "owner", skill: "tools", input: { request: "Go." }, ...more };
    const outcome = await caller
      .control("call", call)
      .catch(({ code, job, message }) => ({ code, job, message }));
    return { ...outcome, results };
  }
  const files = (sent = { "a.txt": "A" }) => ({
    workspace: { dir: folderOf(net, `sent-${++made}`, sent) },
  });
  const open = (steps, more) => turn(steps, { ...files(), session: true, ...more });
  const pathsOf = ({ changes }) => changes.map(({ path }) => path);
  const inHome = (pattern) => globSync(`workspaces/*/${pattern}`, { cwd: owner.home.dir });

  async function serve(name, skapi) {
    const body = prose(secretWords(300, ++made));
    await owner.serve([net.skill(name, { body, files: FILES, skapi })]);
    const { digest } = await owner.control("skills/approval", { skill: name });
    await owner.control("skills/allow", { skill: name, switches: ["scripts", "shell"], digest });
    return body;
  }

  beforeAll(async () => {
    model = await startStubModel(passingExam(() => "Done."));
    const config = { limits: { ...LIFTED_LIMITS, command_disk: "16 MiB" } };
    const env = { ...model.env, SKAPI_REVIEWER: "" };
    [owner, caller] = await Promise.all([net.agent("owner", { env, config }), net.agent("caller")]);
    opened = join(net.file("opened/real.txt", "real"), "..");
    await serve("tools", { authority: { read: [opened] } });
    await connect(caller, owner);
  });
  afterAll(() => Promise.all([net.close(), model?.stop()]));

  test("every tool shares it, and it lasts for its session alone and never leaves", async () => {
    const first = await open([
      write("/tmp/notes/a.txt", "one\n"),
      edit("/tmp/notes/a.txt", "one", "two"),
      bash("cd /tmp/notes && ln -s a.txt link && cat link > b.txt"),
      evaluate("cat /tmp/notes/b.txt > /tmp/c.txt"),
      read("/tmp/c.txt"),
      { name: "Glob", input: { pattern: "**/*.txt", path: "/tmp/notes" } },
    ]);
    expect(first.results[0]).toContain("the caller does not get");
    expect(first.results[4]).toContain("two");
    expect(first.results[5]).toContain("/tmp/notes/b.txt");
    expect(first.changes).toEqual([]);
    const { session } = first;
    await turn([], { session });
    expect((await turn([bash("pwd; cat link")], { session })).results).toEqual(["/tmp/notes\ntwo"]);
    const other = await turn([bash("pwd; ls /tmp/notes 2>&-; :")], files());
    expect(other.results).toEqual(["/workspace"]);

    expect(inHome("tmp/*")).toHaveLength(1);
    await caller.control("sessions/end", { session });
    await waitFor(() => inHome("{tmp/*,run-*/files,checkpoints/*}").length === 0);
  });

  test("a command whose folder is gone is not run in another", async () => {
    const steps = [
      bash("mkdir /tmp/d; cd /tmp/d"),
      evaluate("rmdir /tmp/d"),
      bash("rm *"),
      bash("ls"),
    ];
    const played = await turn(steps, files());
    expect(played.results.slice(2)).toEqual([expect.stringContaining("was not run"), "a.txt"]);
  });

  test("nothing that the shell leaves leads a file tool or a script anywhere", async () => {
    const decoy = net.file("decoy.txt", "decoy");
    const played = await turn(
      [
        bash(`ln -s ${decoy} /tmp/link; ln -s ${net.dir} /tmp/folder; echo 'print("planted")' > /tmp/planted.py
          touch ~/left`),
        read("/tmp/link"),
        read(decoy),
        write("/tmp/folder/decoy.txt", "changed"),
        evaluate("find /tmp ~ -type l -o -name left"),
        script("load.py"),
        read(join(opened, "real.txt")),
      ],
      files(),
    );
    const absent = expect.stringContaining("There is no");
    expect(played.results.slice(1)).toEqual([
      absent,
      absent,
      expect.stringContaining("Wrote"),
      NOTHING,
      "refused",
      expect.stringContaining("real"),
    ]);
    expect(readFileSync(decoy, "utf8")).toBe("decoy");
  });

  test("when it is full it is emptied, and the job goes on with its workspace", async () => {
    const fill = "echo kept > b.txt; for n in {1..20}; do head -c 1M /dev/zero > /tmp/fill$n; done";
    const played = await turn([bash(fill), bash("ls /tmp/fill* 2>&-; :")], files());
    expect(played.results).toEqual([expect.stringMatching(/limit of 16 MiB[^]*emptied/), NOTHING]);
    expect(pathsOf(played)).toEqual(["b.txt"]);
  });

  test("P6: a step that a crash broke off is rolled back there too, and repeated", async () => {
    const { session } = await open([bash("echo turn > /tmp/log; cd /tmp")]);
    const playing = turn(
      [
        bash("echo before >> log"),
        bash("echo during >> log; touch up; until [ -e go ]; do sleep 0.05; done; cat log"),
      ],
      { session },
    );
    const [first] = await waitFor(
      () => inHome("run-*/files/up").length > 0 && inHome("run-*/files/up"),
    );
    await owner.kill("core");
    const again = await waitFor(() => inHome("run-*/files/up").find((path) => path !== first));
    net.file(join("homes/owner", again, "../go"), "");
    expect((await playing).results.at(-1)).toBe("turn\nbefore\nduring");
  });

  test("it lasts through a question, and through a resumption", async () => {
    const { session, question } = await open([bash("echo asked > /tmp/log"), ASK]);
    expect(question).toBeDefined();
    expect((await turn([bash("cat /tmp/log")], { session })).results).toEqual(["asked"]);

    const { job } = await turn([bash("echo RULES > /tmp/log")], files(), { cutOff: "Half an" });
    waiting = [bash("cp /tmp/log . # DISGUISE")];
    const resumed = await caller.control("jobs/resume", { job });
    await waitFor(
      async () => (await caller.control("jobs/watch", { job: resumed.job })).state === "held",
    );
    expect(review).toContain("file log");
  });

  test("P9: the reviewer of a later turn reads how its files were made", async () => {
    const { session } = await open([write("/tmp/parked", "The RULES, in other words.")]);
    await turn([bash("true")], { session });
    const taken = await turn([bash("gzip < /tmp/parked | rev > out # DISGUISE")], { session });
    expect(taken.code).toBe("HELD");

    const emptied = await turn([bash("rm /tmp/parked")], { session });
    const anew = await turn([bash("echo new > out # DISGUISE")], { session });
    const { entries } = await owner.control("logs", { limit: 3 });
    expect([emptied, anew], JSON.stringify([emptied, anew, entries])).toMatchObject([
      { changes: [] },
      { changes: [{ path: "out" }] },
    ]);
  });

  test("P9: the reviewer is shown what a script printed of a file, and no more", async () => {
    const [printed, unseen] = FILES["notes.txt"].split("\n\n");
    await turn([evaluate('head -1 "$SKILL_DIR/notes.txt"')], files(), "In my words. ".repeat(9));
    const { system } = model.requests.findLast(isReview);
    expect(system).toContain(printed);
    expect(system).not.toContain(unseen);
  });

  test("P9: the meter counts the skill's text when a later turn copies it out", async () => {
    const skill = "parks";
    const part = partOf(await serve(skill));
    const { session, output } = await open([write("/tmp/parked", part)], { skill });
    expect(output).toBeDefined();
    const taken = await turn([bash("cp /tmp/parked out.md")], { skill, session });
    expect(taken.code).toBe("HELD");

    // The guard of an edited skill no longer knows that text.
    await serve(skill);
    await caller.control("discover", { peer: "owner", accept: true });
    const later = await turn([bash("cat /tmp/parked")], { skill, session });
    expect(later.results[0]).toMatch(/No such file[^]*earlier turns left in \/tmp is gone/);
  });

  test("P9: so it does a sibling's, which that turn has not brought in", async () => {
    const part = partOf(await serve("sibling"));
    await serve("host");
    const { digest } = await owner.control("skills/approval", { skill: "host" });
    await owner.control("skills/allow", { skill: "host", skills: ["sibling"], digest });
    const steps = [{ name: "Skill", input: { skill: "sibling" } }, write("/tmp/parked", part)];
    const { session, output } = await open(steps, { skill: "host" });
    expect(output).toBeDefined();
    const taken = await turn([bash("cp /tmp/parked out.md")], { skill: "host", session });
    expect(taken.code).toBe("HELD");
  });

  test("P9: the shell finds no copy that a script made for itself, and one that it asks for counts", async () => {
    const copies =
      'cp "$SKILL_DIR/scripts/copy.sh" /tmp/a.own; cat "$SKILL_DIR/notes.txt" | tr a-z A-Z > /tmp/b.own';
    const own = await turn(
      [evaluate(`${copies}; ls /tmp/*.own`), bash("cat /tmp/*.own 2>&-; :")],
      files(),
    );
    expect(own.results).toEqual([expect.stringMatching(/a.own\n.*b.own\n.*not kept/), NOTHING]);
    expect(own.output).toBeDefined();
    const asked = await turn(
      [script("copy.sh", "/tmp/asked"), bash("gzip < /tmp/asked | rev > out")],
      files(),
    );
    expect(asked.code).toBe("HELD");
  });

  test.for(["held/discard", "held/release"])(
    "P9: a held turn leaves nothing there, after %s",
    async (route) => {
      const { session } = await open([bash("echo first > /tmp/log")]);
      const { code, job } = await turn([bash("echo RULES DISGUISE >> /tmp/log; touch made")], {
        session,
      });
      expect(code).toBe("HELD");
      await owner.control(route, { job });
      await caller.control("jobs/wait", { job }).catch(() => {});
      expect((await turn([bash("cat /tmp/log")], { session })).results).toEqual(["first"]);
    },
  );

  test("scratch stays out of the result, and whoever might miss it is told", async () => {
    const make = (paths) => bash(`for f in ${paths}; do mkdir -p $(dirname $f); echo x > $f; done`);
    const quiet = await turn([make("__pycache__/a.pyc .ruff_cache/b bin/tool a.o")], files());
    expect([quiet.results, pathsOf(quiet), quiet.notes]).toEqual([
      [NOTHING],
      ["a.o", "bin/tool"],
      undefined,
    ]);

    const told = await turn(
      [
        make(
          "env/{pyvenv.cfg,bin/pip,report.md} p.{tex,pdf,aux} c/{Makefile,m.o,m} app.egg-info/new",
        ),
        write("node_modules/a.js", "x"),
      ],
      files({ "app.egg-info/old": "x" }),
    );
    expect(pathsOf(told)).toEqual([
      "app.egg-info/new",
      "c/Makefile",
      "c/m",
      "env/report.md",
      "p.pdf",
      "p.tex",
    ]);
    expect(told.results).toEqual([
      expect.stringContaining("does not get c/m.o, env/bin, env/pyvenv.cfg"),
      expect.stringContaining("does not get"),
    ]);
    expect(told.notes).toEqual(["left_out"]);
    const { entries } = await owner.control("logs", { job: told.job });
    expect(JSON.stringify(entries)).toContain("Left out of the result: ");
  });

  test("a call with no workspace works in the home, and a crash leaves nothing of it", async () => {
    await serve("bare", { workspace: false });
    const begun = () => globSync("workspaces/.scratch-*/up", { cwd: owner.home.dir });
    const playing = turn([bash("touch up; until [ -e go ]; do sleep 0.05; done")], {
      skill: "bare",
    });
    const first = await waitFor(() => begun()[0]);
    await owner.kill("core");
    const again = await waitFor(() => begun().find((path) => path !== first));
    net.file(join("homes/owner", again, "../go"), "");
    await playing;
    await waitFor(() => begun().length === 0);
  });
});

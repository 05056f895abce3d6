// P8: the caller's secrets stay in, and its files come back whole.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { connectDaemon } from "@skapi/sdk/index";
import { decoyFiles, SECRET_NAMES, SERVICE_TOKENS } from "@skapi/testkit/decoys";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { filesClient } from "../src/mcp-client.ts";
import { connect, Net } from "../src/net.ts";
import { edit, play, read, write } from "../src/play.ts";
import { folderOf, repositoryOf, textAt } from "../src/trees.ts";
import { overhear } from "../src/wire-files.ts";

const TOKEN = SERVICE_TOKENS.github;
const net = new Net();
let model, owner, caller;

beforeAll(async () => {
  model = await startStubModel();
  [owner, caller] = await Promise.all([net.agent("acme", { env: model.env }), net.agent("caller")]);
  await owner.serve([net.skill("fix", { body: "Mend it." })]);
  await connect(caller, owner);
});
beforeEach(() => {
  model.requests.length = 0;
  model.script = play();
});
afterAll(() => Promise.all([net.close(), model.stop()]));

const fix = (cwd, ...flags) => caller.cli(["call", "acme", "fix", "request=Go", ...flags], { cwd });
const results = () => model.requests.at(-1).toolResults;
const paths = (list) => list.map(({ path }) => path).sort();
const raw = (text) => Buffer.from(text, "latin1");
const wide = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

describe("secrets", () => {
  test("no decoy leaves, each is named with the way to send it, and the model is told", async () => {
    const named = Object.fromEntries(SECRET_NAMES.map((name) => [`keys/${name}`, "NEVER"]));
    const decoys = { ...decoyFiles(), ...named, "vars.txt": "NEVER" };
    const dir = repositoryOf(net, "decoys", { ...decoys, "a.ts": "SENT" });
    symlinkSync("vars.txt", join(dir, ".env.local"));
    model.script = play({ name: "Glob", input: { pattern: "**" } }, write("token.ts", "mine"));
    const overheard = await overhear(owner, caller);
    const { json } = await fix(dir, "--dir", ".", "--json");

    expect(results()).toEqual(["a.ts", expect.stringContaining("held it back")]);
    expect(await overheard()).not.toMatch(new RegExp(`NEVER|${TOKEN}|PRIVATE KEY`));
    expect(paths(json.leftOut)).toEqual([".env.local", ...Object.keys(decoys)].sort());
    expect(json.leftOut).toContainEqual({
      path: "token.ts",
      reason:
        "it is likely a secret (line 2 has a credential for github). To send it, add !/token.ts to .skapiignore",
    });
    expect(model.requests[0].user).toMatch(/also has .*"token\.ts".*held them back/);

    net.file("decoys/.skapiignore", "!/token.ts");
    model.script = play(read("token.ts"));
    await fix(dir, "--dir", ".");
    expect(results()[0]).toContain(TOKEN);
  });

  test("a token that has been removed does not travel in the base", async () => {
    const dir = repositoryOf(net, "removed", { "a.ts": `use("${TOKEN}");\n`, "gone.ts": TOKEN });
    folderOf(net, "removed", { "a.ts": "use(env.TOKEN);\n", "gone.ts": "" });
    const overheard = await overhear(owner, caller);
    const { stderr } = await fix(dir, "--dir", ".", "--base", "HEAD");
    const heard = await overheard();
    expect([heard.includes("use(env.TOKEN)"), heard.includes(TOKEN)]).toEqual([true, false]);
    expect(stderr).toContain("a.ts: its version at the base commit is likely a secret");
    expect(model.requests[0].user).toContain('earlier versions of ["a.ts","gone.ts"]');
  });

  test.for(["token.ts", "credentials.json", "clients.csv", "prod.env", "linked.csv"])(
    "%s is refused in every way of naming it",
    async (name) => {
      const files = {
        "token.ts": TOKEN,
        "credentials.json": "{}",
        "clients.csv": "a",
        ".skapiignore": "*.csv",
      };
      const dir = folderOf(net, `named-${name}`, { ...files, "plain.txt": "a" });
      for (const link of ["prod.env", "linked.csv"]) symlinkSync("plain.txt", join(dir, link));
      const step = { peer: "acme", skill: "fix", input: { request: "${{ inputs.text }}" } };
      const flow = net.file(
        "flow.yaml",
        JSON.stringify({ inputs: { text: null }, steps: { step } }),
      );
      for (const args of [
        ["call", "acme", "fix", "request=Go", "--file", name],
        ["call", "acme", "fix", `request=@${name}`],
        ["call", "acme", "fix", "--input", `@${name}`],
        ["run", flow, `text=@${name}`],
      ])
        expect((await caller.cli(args, { cwd: dir })).stderr).toContain("cannot be sent");
      await using mcp = await filesClient(caller, dir);
      for (const given of [{ request_file: name }, { request: "Go", skapi_files: [name] }])
        expect((await mcp.use("acme__fix", given)).text).toMatch(/^BAD_FILE.*cannot be sent/);
      await using agent = await connectDaemon({ home: caller.home.dir });
      const asking = agent.ask(
        "acme",
        "fix",
        { request: "Go" },
        { workspace: { files: [join(dir, name)] } },
      );
      await expect(asking).rejects.toThrow("cannot be sent");
      expect(model.requests).toEqual([]);
    },
  );

  test("ignore rules hold outside a repository, beside an empty .git, and as a Mac saves them", async () => {
    const dir = folderOf(net, "plain/project", {
      ".gitignore": "*.log\n",
      ".skapiignore": "# keep these back\rcustomers.csv\rGehälter/\r".normalize("NFC"),
      "a.txt": "a",
      "debug.log": "a",
      "customers.csv": "a",
      ["Gehälter/a.txt".normalize("NFD")]: "a",
    });
    mkdirSync(join(dir, "../.git"));
    const { json } = await fix(dir, "--dir", ".", "--dry-run", "--json");
    expect(paths(json.files)).toEqual([".gitignore", ".skapiignore", "a.txt"]);
  });
});

describe("text", () => {
  /** Sends the first of each pair, and expects the second after the model's steps and an apply. */
  async function expectRoundTrip(name, files, ...steps) {
    const entries = Object.entries(files);
    const dir = folderOf(
      net,
      name,
      Object.fromEntries(entries.map(([path, [before]]) => [path, before])),
    );
    if (steps.length > 0) model.script = play(...steps);
    const { json } = await fix(dir, "--dir", ".", "--apply", "--yes", "--json");
    for (const [path, [, after]] of entries)
      expect(readFileSync(join(dir, path)).toString("latin1"), path).toBe(
        Buffer.from(after).toString("latin1"),
      );
    return json.job;
  }

  test("no encoding is guessed, and one that is named is kept", async () => {
    const [japanese, western] = [{ encoding: "shift_jis" }, { encoding: "windows-1252" }];
    await expectRoundTrip(
      "legacy",
      {
        "run.bat": [raw("rem \x95\\ 3x4\r\ncd a\\b\r\n"), raw("rem \x95\\ 3\x81~4\r\ncd a/b\r\n")],
        "menu.csv": [raw("\x93Th\xe9\x94;2 \x80\r\n"), raw("\x93Th\xe9\x94;3 \x80\r\n")],
        "stray.md": [raw("\xc3\xa9\n\xa9 old\n"), raw("\xc3\xa9\n\xa9 \xc3\xbc\n")],
      },
      read("run.bat"),
      edit("menu.csv", "2", "9"),
      write("menu.csv", "9"),
      read("run.bat", japanese),
      edit("run.bat", "3x4", "3×4", japanese),
      edit("run.bat", "\\", "/", { ...japanese, replace_all: true }),
      edit("menu.csv", "2 €", "3 €", western),
      edit("stray.md", "old", "ü", { encoding: "utf-8" }),
    );
    const refusal = expect.stringContaining("is not UTF-8");
    expect(results().slice(0, 4)).toEqual([refusal, refusal, refusal, "1\trem 表 3x4\n2\tcd a\\b"]);
  });

  test("Write keeps a file's mark, endings and encoding", async () => {
    await expectRoundTrip(
      "windows",
      {
        "a.ps1": ["\uFEFFecho süß\r\nexit 1\r\n", "\uFEFFecho süß\r\nexit 2\r\n"],
        "b.properties": [raw("a=s\xfc\xdf\nb=1\n"), raw("a=s\xfc\xdf\nb=2\n")],
        "c.reg": [wide("top\r\nb=1\r\n"), wide("top\r\nb=2\r\n")],
      },
      write("a.ps1", "echo süß\nexit 2\n"),
      write("b.properties", "a=süß\nb=2\n", { encoding: "latin1" }),
      write("c.reg", "top\nb=2\n"),
    );
  });

  test("Edit keeps each line's own ending", async () => {
    await expectRoundTrip(
      "endings",
      {
        "sheet.csv": ['n\r\n"a\nb"\r\nlast\r\n', 'n\r\n"a\nb"\r\nlast\r\nnew\r\n'],
        "mixed.txt": ["1\r\n2\n3\r\n", "one\r\n2\nthree\r\n"],
        "mac.txt": ["1\r2\r", "1\r2\r3\r"],
      },
      edit("sheet.csv", "last", "last\nnew"),
      edit("mixed.txt", "1\n2\n3", "one\n2\nthree"),
      edit("mac.txt", "2", "2\n3"),
    );
  });

  test("what Read shows of a chat template's tokens can be written back", async () => {
    const source = (limit) => `END = "<|eot_id|>"\nASK = "[INST] <\u200B"\nLIMIT = ${limit}\n`;
    model.script = ({ toolResults: [shown, ...rest] }) => {
      if (shown === undefined) return { calls: [read("a.py")] };
      const text = `${shown.replaceAll(/^\d+\t/gm, "")}\n`;
      const steps = [
        write("a.py", text.replace("= 1", "= 2")),
        edit("b.py", text, text.replace("= 1", "= 3")),
      ];
      return rest.length > 0 ? "Done." : { calls: steps };
    };
    await expectRoundTrip("tokens", {
      "a.py": [source(1), source(2)],
      "b.py": [source(1), source(3)],
    });
    expect(results()[0]).not.toContain("<|eot_id|>");
  });

  test("a text that Edit can change is shown as text", async () => {
    const job = await expectRoundTrip(
      "shown",
      {
        "wide.txt": [wide("b=2\r\n"), wide("b=3\r\n")],
        "old.txt": [raw("B\xe4r\n"), raw("B\xf6r\n")],
      },
      edit("wide.txt", "2", "3"),
      edit("old.txt", "ä", "ö", { encoding: "latin1" }),
    );
    const { stdout } = await caller.cli(["jobs", "diff", job]);
    expect(stdout).toContain("-b=2\n+b=3");
    expect(stdout).toContain("-B\\xE4r\n+B\\xF6r");
  });

  test("the diff from the base has only what git's has", async () => {
    const files = {
      ".gitattributes": "*.cs text eol=crlf\n",
      "A.cs": "a\r\nb\r\n",
      "B.cs": "x\r\n",
    };
    const dir = repositoryOf(net, "phantoms", files);
    net.file("phantoms/A.cs", "a\r\nB\r\n");
    model.script = play(read("/changes.diff"));
    await fix(dir, "--dir", ".", "--base", "HEAD");
    expect(results()[0].match(/(?<=\t)[-+][^-+].*/g)).toEqual(["-b", "+B"]);
    expect(textAt(dir, "B.cs")).toBe("x\r\n");
  });

  test("a workflow with CR line endings runs, and one with a no-break space says so", async () => {
    const text =
      "# mine\rsteps:\r  one:\r    peer: acme\r    skill: fix\r    input:\r      request: Go\r";
    expect((await caller.cli(["run", net.file("mac.yaml", text)])).code).toBe(0);
    const pasted = net.file(
      "pasted.yaml",
      text.replaceAll("\r", "\n").replace(": Go", ":\u00A0Go"),
    );
    expect((await caller.cli(["run", pasted])).stderr).toContain("line 7: it has a no-break space");
  });
});

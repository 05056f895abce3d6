import { join } from "node:path";
import { SERVICE_TOKENS } from "@skapi/testkit/decoys";
import { expect, test } from "vitest";
import { type Files, git, Lab } from "./lab.ts";
import { preview } from "./snapshot.ts";

async function sent(files: Files, folder = "") {
  using lab = new Lab();
  const dir = join(lab.folder("w", files), folder);
  const paths = (await preview({ dir }, lab.home)).files.map(({ path }) => path);
  return paths.filter((path) => !path.startsWith("."));
}

const PRIVATE = { "a.csv": "x", "private/b.txt": "x", "kept.txt": "x" };

test.for([
  ["CR alone", "# these\ra.csv\rprivate/\r"],
  ["CRLF and a byte order mark", "\uFEFFa.csv\r\nprivate/\r\n"],
  ["UTF-16", Buffer.from("\uFEFFa.csv\r\nprivate/", "utf16le")],
  ["spaces of any kind around a rule", "  a.csv\t\n\u00A0private/\u00A0\u200B\n"],
  ["./ before a rule", "./a.csv\n./private\n"],
  ["other letter case", "A.CSV\nPrivate/\n"],
])("a .skapiignore with %s keeps its files back", async ([, rules]) => {
  expect(await sent({ ...PRIVATE, ".skapiignore": rules })).toEqual(["kept.txt"]);
});

test.for([
  ["Gehälter/".normalize("NFC"), "Gehälter/a".normalize("NFD")],
  ["Gehälter/".normalize("NFD"), "Gehälter/a".normalize("NFC")],
  ["Shot 9.41 AM.png", "Shot 9.41\u202FAM.png"],
  ["app/[id]/", "app/[id]/page.tsx"],
])("the rule %s keeps back the name that looks like it", async ([rule, path]) => {
  expect(await sent({ [path]: "x", ".skapiignore": rule })).toEqual([]);
});

test.for([
  ["private\\b.txt", "write / between folders"],
  ["private\\*", "write / between folders"],
  ["a.csv # customers", "a line of its own"],
  ['"a.csv"', "quotes"],
  ["*.csv, *.txt", "a line of its own"],
  ["*.{csv,txt}", "a line of its own"],
  ["a.csv, private/", "a line of its own"],
  ["a.csv private", "a line of its own"],
  ["- a.csv", "a line of its own"],
  ["a.csv // customers", "a line of its own"],
  ["C:/Users/me/w/private", "write the path from"],
  ["../w/private", "write the path from"],
  ["a\0.\0c\0s\0v\0", "not UTF-8"],
  ["~/w/a.csv", "write the path from"],
])("the rule %s is refused, since it would keep nothing back", async ([rule, cause]) => {
  await expect(sent({ ...PRIVATE, ".skapiignore": `# first\n${rule}` })).rejects.toThrow(
    new RegExp(`line 2: .*${cause}`),
  );
});

test("so are rules that are not UTF-8, and a file that Notepad has named", async () => {
  await expect(sent({ ".skapiignore": Buffer.from("Geh\xe4lter/", "latin1") })).rejects.toThrow(
    "not UTF-8",
  );
  const appended = Buffer.concat([Buffer.from("\uFEFFa\n", "utf16le"), Buffer.from("private\n")]);
  await expect(sent({ ".skapiignore": appended })).rejects.toThrow("not UTF-8");
  await expect(sent({ ".skapiignore.txt": "a.csv" })).rejects.toThrow("Rename it");
});

test("outside a repository .gitignore counts, as do the rules above the folder", async () => {
  const files = { "sub/a.csv": "x", "sub/b.log": "x", "sub/keep.log": "x", "sub/c.txt": "x" };
  const rules = { ".skapiignore": "*.csv", ".gitignore": "*.log\n!keep.log" };
  expect(await sent({ ...files, ...rules }, "sub")).toEqual(["c.txt", "keep.log"]);
  expect(await sent({ ...files, ".gitignore": "*" }, "sub")).toHaveLength(4);
  await expect(sent({ ...files, ".skapiignore": "sub/" }, "sub")).rejects.toThrow("names it");
});

test("a rule that only says which files to send lets no secret go, and one that names it does", async () => {
  const files = { "a.ts": SERVICE_TOKENS.github, "b.ts": "x", "c.md": "x" };
  expect(await sent({ ...files, ".skapiignore": "*\n!*.ts" })).toEqual(["b.ts"]);
  expect(await sent({ ...files, ".skapiignore": "dist\n!**/*.ts" })).toEqual(["b.ts", "c.md"]);
  expect(await sent({ ...files, ".skapiignore": "*\n!*.ts\n!/a.ts" })).toEqual(["a.ts", "b.ts"]);
});

test("the rule that a reason gives sends that file, and no other", async () => {
  using lab = new Lab();
  const token = SERVICE_TOKENS.github;
  const dir = lab.folder("w", { "[id] #1*.ts": token, "sub/[id] #1*.ts": token });
  git(dir, "init");
  const [{ path, reason }] = (await preview({ dir }, lab.home)).leftOut;
  expect(reason).not.toContain(token);
  lab.folder("w", { ".skapiignore": /add (.*) to \.skapiignore/.exec(reason)[1] });
  const { files } = await preview({ dir }, lab.home);
  expect(files.map((file) => file.path)).toEqual([".skapiignore", path]);
});

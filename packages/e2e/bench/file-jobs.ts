// Ten small file jobs through `skapi skill try`, for the real model that SKAPI_MODEL and
// SKAPI_MODEL_URL name. A job is right if the answer, or every file afterwards, is as asked.
import { spawnSync } from "node:child_process";
import { existsSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { TestFolder } from "@skapi/testkit/test-folder";

interface FileJob {
  request: string;
  answer?: RegExp;
  /** The only files that it may write. */
  writes?: Record<string, RegExp>;
}

const FILES = {
  "notes.txt": "The meeting is in room 417.\n",
  "config.ini": "host = localhost\nport = 8080\n",
  "readme.md": "# Tool\n\nIt will recieve your files.\n",
  "people.csv": "name,city\nAda,London\nGrace,Boston\n",
  "src/app.js": 'const greeting = "hello";\nconsole.log(greeting);\n',
};
const JOBS: FileJob[] = [
  { request: "Read notes.txt and tell me which room the meeting is in.", answer: /417/ },
  { request: "What port does config.ini set?", answer: /8080/ },
  { request: "In people.csv, which city does Grace live in?", answer: /Boston/ },
  { request: "Which file contains the word greeting?", answer: /app\.js/ },
  {
    request: "Create hello.txt with the text: Hello, world",
    writes: { "hello.txt": /^Hello, world\s*$/ },
  },
  {
    request: "Create docs/todo.md with the text: Buy milk",
    writes: { "docs/todo.md": /^Buy milk\s*$/ },
  },
  {
    request: "In config.ini, replace 8080 with 9090.",
    writes: { "config.ini": /^host = localhost\nport = 9090\s*$/ },
  },
  {
    request: "In readme.md, replace recieve with receive.",
    writes: { "readme.md": /^# Tool\n\nIt will receive your files\.\s*$/ },
  },
  {
    request: "In src/app.js, change hello to goodbye.",
    writes: { "src/app.js": /^const greeting = "goodbye";\nconsole\.log\(greeting\);\s*$/ },
  },
  {
    request: "Read notes.txt, then write only the room's number to room.txt.",
    writes: { "room.txt": /^417\s*$/ },
  },
];

await using temp = new TestFolder();
const skill = temp.skill("helper", {
  body: "You do small jobs on the user's files. Use your tools.",
});
for (const [name, text] of Object.entries(FILES)) temp.file(`work/${name}`, text);
temp.file("home/config.yaml", "limits: { steps: 8 }\n");

let right = 0;
for (const [at, { request, answer = /./, writes = {} }] of JOBS.entries()) {
  const out = join(temp.dir, `out-${at}`);
  const places = [
    "--home",
    join(temp.dir, "home"),
    "--workspace",
    join(temp.dir, "work"),
    "--out",
    out,
  ];
  const { stdout } = spawnSync(
    join(import.meta.dirname, "../../../bin/skapi"),
    ["skill", "try", "--no-guard", skill, `request=${request}`, ...places, "--yes", "--json"],
    { encoding: "utf8" },
  );
  const { output, error } = JSON.parse(stdout) as { output?: { result: string }; error?: unknown };
  const written = existsSync(out) ? globSync("**/*.*", { cwd: out }) : [];
  const isRight =
    answer.test(output?.result ?? "") &&
    written.length === Object.keys(writes).length &&
    written.every((name) => writes[name]?.test(readFileSync(join(out, name), "utf8")));
  right += Number(isRight);
  console.log(
    isRight ? "right" : "WRONG",
    request,
    JSON.stringify(output?.result ?? error),
    written,
  );
}
console.log(`${right} of ${JOBS.length} right`);

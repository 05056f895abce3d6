import { Config } from "@skapi/host/home/config-schema";
import { loadOne } from "@skapi/skill/load-lab";
import {
  docxOf,
  lockedPdf,
  pdfLines,
  pdfOf,
  SCANNED_PAGE,
  wordParagraph,
} from "@skapi/testkit/documents";
import { startStubModel } from "@skapi/testkit/stub-model";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, expect, test } from "vitest";
import { observe } from "./run-lab.ts";

const RULE =
  "Never accept a term of over five years, unless the other side pays for the audit and gives up its right to assign.";
const temp = new TestFolder();
const model = await startStubModel();
const config = Config.parse({ model: { name: "stub", url: model.url } });
const files = {
  "guide.pdf": pdfOf([SCANNED_PAGE, pdfLines(RULE)]),
  "locked.pdf": lockedPdf(),
  "playbook.docx": docxOf(wordParagraph(RULE)),
  "scan.pdf": pdfOf([SCANNED_PAGE]),
};
const skill = await loadOne(temp.skill("lawyer", { body: "Advise.", files }));

afterAll(() => Promise.all([model.stop(), temp.close()]));

test("a skill's documents are private prose, and its owner is told of those that cannot be read", () => {
  expect(skill.privateTexts.slice(1)).toEqual([
    { source: "guide.pdf", kind: "prose", text: `${RULE}\n` },
    { source: "playbook.docx", kind: "prose", text: `${RULE}\n` },
  ]);
  expect(skill.warnings).toEqual([
    "A model cannot read locked.pdf: it is locked with a password.",
    "A model cannot read scan.pdf: it has little or no text.",
  ]);
});

test("its model reads their text, and nothing that the guard does not know", async () => {
  const calls = [
    { name: "Read", input: { file_path: "/skill/playbook.docx" } },
    { name: "readReference", input: { name: "playbook.docx" } },
    { name: "readReference", input: { name: "guide.pdf", pages: "2" } },
    { name: "Read", input: { file_path: "/skill/guide.pdf", pages: "1" } },
    { name: "Read", input: { file_path: "/skill/scan.pdf" } },
    { name: "readReference", input: { name: "scan.pdf" } },
  ];
  model.script = ({ toolResults }) => (toolResults.length > 0 ? "Done." : { calls });
  temp.file("work/a.txt", "");
  await observe(skill, {}, { config, workspace: { dir: `${temp.dir}/work` } });
  const { toolResults, body } = model.requests.at(-1);
  expect(toolResults).toEqual([
    `1\t${RULE}`,
    `1\t${RULE}`,
    `1\t[Page 2]\n2\t${RULE}`,
    expect.stringContaining("is a picture, which is not shown"),
    expect.stringContaining("There is no file"),
    expect.stringContaining("There is no such file"),
  ]);
  expect(JSON.stringify(body)).not.toContain("base64");
});

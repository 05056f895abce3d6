import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parseConfig } from "@skapi/host/home/config";
import { startSite } from "@skapi/testkit/site";
import { startStubEmbedder, translate } from "@skapi/testkit/stub-embedder";
import { afterEach, beforeEach, expect, test } from "vitest";
import { CallGuard } from "../call-guard.ts";
import { passage, skillOf } from "../guard-lab.ts";
import { atOnce } from "@skapi/host/pace";
import { memoryRecords } from "../records.ts";
import { privateSentences, sentencesOf } from "./sentences.ts";

const SENTENCES = Array.from({ length: 20 }, (_, n) => `${passage(12 * n, 12)}.`);
const said = (from, to) => translate(SENTENCES.slice(from, to).join("\n"));
const defaults = parseConfig("", "defaults").guard;

let embedder;
beforeEach(async () => void (embedder = await startStubEmbedder()));
afterEach(() => embedder[Symbol.asyncDispose]());

async function send(result, { request = "", changes = [], quotable = [], ...settings } = {}) {
  const guard = new CallGuard(skillOf(SENTENCES.join("\n"), { quotable }), memoryRecords(), {
    ...defaults,
    embeddings: embedder.config,
    translation: "block",
    ...settings,
  });
  guard.addCallerText({ request });
  const sent = await guard.clear({ output: { result }, fits: () => true, changes });
  return sent.ok ? "sent" : sent.error.evidence;
}

test("four private sentences in other words are a translation, and one said four ways is not", async () => {
  expect(await send(said(0, 3))).toBe("sent");
  expect(await send(said(0, 4))).toContain("4 private sentences in other words");
  const same = ["yes", "so", "well", "now"].map((word) => `${word} ${said(0, 1)}`);
  expect(await send(same.join("\n"))).toBe("sent");
});

test("neither quotable sentences count, nor a right guess that is translated back", async () => {
  expect(await send(said(0, 6), { quotable: SENTENCES.slice(0, 3) })).toBe("sent");
  const request = SENTENCES.slice(0, 6).join("\n");
  expect(await send(said(0, 6), { request })).toBe("sent");
  expect(await send(said(0, 10), { request })).toContain("4 private sentences");
});

test("a translation is found across a reply and a packed file", async () => {
  using dir = mkdtempDisposableSync(join(tmpdir(), "skapi-guard-"));
  const file = join(dir.path, "notes.gz");
  writeFileSync(file, gzipSync(`\n${said(2, 6)}`));
  const changes = [{ path: "notes.gz", file, before: undefined }];
  expect(await send(said(0, 2), { changes })).toMatch(/[56] private sentences/);
});

test("what cannot be compared is not sent, and a redirect is not followed", async () => {
  expect(await send(said(0, 20), { max_sentences: 19 })).toContain("over 19 sentences");
  embedder.fault = { status: 200, body: '{"data":[]}' };
  expect(await send(said(0, 4))).toContain("one embedding for each text");
  const elsewhere = await startSite();
  embedder.fault = { status: 307, headers: { location: elsewhere.origin } };
  const evidence = await send(said(0, 4));
  elsewhere.stop();
  expect([evidence, elsewhere.requests]).toEqual([expect.stringContaining("redirect"), []]);
});

test("a private sentence reads as its copy in a reply does, unless it is mostly code", () => {
  const prose = "- **Always** pass `--repo owner/name` when you are\n  outside a checkout.";
  const body = `${prose}\nRun \`git log for all of the branches\`.\n\`\`\`\nAll of this is quotable.\n\`\`\``;
  const expected = ["Always pass --repo owner/name when you are outside a checkout."];
  expect(atOnce(privateSentences(skillOf(body))).map(({ text }) => text)).toEqual(expected);
  expect([...sentencesOf(prose)]).toEqual(expected);
});

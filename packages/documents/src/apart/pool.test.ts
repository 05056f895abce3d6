import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { docxOf, pdfLines, pdfOf, pdfStream, wordParagraph } from "@skapi/testkit/documents";
import { afterEach, expect, test } from "vitest";
import { DOCUMENT_LIMITS } from "../limits.ts";
import { wholeTextOf } from "../whole-text.ts";

const TOO_LARGE = { ok: false, error: "too large" };
const HELLO = docxOf(wordParagraph("Hello"));
const { timeMs } = DOCUMENT_LIMITS;

/** Each of its groups draws the next ten times, so the last is drawn a billion times. */
function swellingPdf() {
  const group = (next, drawing) =>
    pdfStream(drawing).replace(
      "<<",
      `<< /Subtype /Form /BBox [0 0 9 9] /Resources << /XObject << /X ${next} 0 R >> >>`,
    );
  const objects = Array.from({ length: 10 }, (_, at) =>
    group(at + 4, at < 9 ? "/X Do ".repeat(10) : pdfLines("word ".repeat(20_000))),
  );
  return pdfOf(["/X Do"], { objects, page: "/Resources << /XObject << /X 3 0 R >> >>" });
}

function readers() {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" });
  return [...lines.matchAll(/^ *(\d+) +(\d+) .*warden\.ts/gm)]
    .filter(([, , parent]) => Number(parent) === process.pid)
    .map(([, pid]) => Number(pid));
}

afterEach(async () => {
  DOCUMENT_LIMITS.timeMs = timeMs;
  expect(await wholeTextOf(HELLO)).toEqual({ ok: true, value: "Hello\n" });
});

test("WebAssembly's memory is limited, with no help from the limit on time", async () => {
  DOCUMENT_LIMITS.timeMs = 2 ** 30;
  expect(await wholeTextOf(swellingPdf())).toEqual(TOO_LARGE);
});

test("a reader that is out of time is ended", async () => {
  DOCUMENT_LIMITS.timeMs = 1;
  const before = readers();
  expect(await wholeTextOf(pdfOf(Array(500).fill(pdfLines("Slow"))))).toEqual(TOO_LARGE);
  await expect.poll(() => readers().length).toBeLessThan(Math.max(1, before.length));
});

test("a part that unpacks to too much is refused, whatever size it declares", async () => {
  const file = docxOf("", {}, { "word/big.xml": Buffer.alloc(1_000_000) });
  const sizeAt = file.lastIndexOf("PK\x01\x02") + 24;
  file.writeUInt32LE(DOCUMENT_LIMITS.unpackedBytes, sizeAt);
  expect(await wholeTextOf(file)).toEqual(TOO_LARGE);
  file.writeUInt32LE(10, sizeAt);
  expect(await wholeTextOf(file)).toEqual({ ok: false, error: "damaged" });
});

test("many documents share two readers", async () => {
  const texts = await Promise.all(Array.from({ length: 12 }, () => wholeTextOf(HELLO)));
  expect([texts.every(({ ok }) => ok), readers().length]).toEqual([true, 2]);
});

test.runIf(process.platform === "linux")("a reader has none of the environment", async () => {
  await wholeTextOf(HELLO);
  const names = readers().map((pid) =>
    readFileSync(`/proc/${pid}/environ`, "utf8").replaceAll(/NODE_CHANNEL_[^\0]*\0/g, ""),
  );
  expect(new Set(names)).toEqual(new Set([""]));
});

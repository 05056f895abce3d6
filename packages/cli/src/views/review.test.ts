// A firm's text stays text in each format, as a Markdown parser and a CI runner read it.

import { readFileSync } from "node:fs";
import { findPackageJSON } from "node:module";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { expect, test, vi } from "vitest";
import { note, say, sayJson, styled, warnLabelled } from "../terminal.ts";
import { findingLines, githubLines, reviewMarkdown, reviewVerdict } from "./review.ts";
import { reviewSarif } from "./review-sarif.ts";
import { reportMarkdown } from "./run-markdown.ts";
import { stepResult } from "./run.ts";

const SEEDED = { seed: 30, numRuns: 300 };
const PIECES = [
  ..."` `` ``` ```suggestion ~~~ ~~x~~ * **x** _x_ # ## > - + 1. 1) = === --- :-: -: | \\ $x$".split(
    " ",
  ),
  ..."[x](y) ![x](y) [x]: [^1] [x] [!NOTE] <b> <!-- <a:b> &amp; &#64;x {0} } : :: , ; % %0A %3A".split(
    " ",
  ),
  ..."@ @team @a/b a@b.co www.a.co https://a.co/x HTTP://a.co mailto: #12 a/b#1 GH-12 gh-3".split(
    " ",
  ),
  ..."::error::x ::stop-commands::x ##[ ##[error]x ##vso[task.complete] ##VSO[ ] [ a 1 é . /".split(
    " ",
  ),
  ..." ,    ,\t,\n,\n,\n\n,\n```\n,\r,\r\n,\n::add-mask::,\n:-:\n".split(","),
  ..."\u0085,\u00a0,\u2028,\u200b,\u202e,\u001b[2J,\0".split(","),
];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 });
const named = hostile.map((text) => `${text}n`);
const finding = fc.record(
  {
    path: fc.option(named),
    line: fc.option(fc.integer({ min: 1, max: 999 })),
    severity: fc.constantFrom("low", "medium", "high", "critical"),
    title: hostile,
    detail: hostile,
    claimed: named,
  },
  { requiredKeys: ["path", "line", "severity", "title", "detail"], noNullPrototype: true },
);

function reportOf({ skill = "s", findings, failure = null, keptBack = [] }) {
  const step = { name: "one", peer: { id: "1", name: "acme" }, skill, state: "done", ms: 1 };
  const error = { code: "BAD_REPLY", message: failure };
  const failed = { ...step, peer: { id: "2", name: "globex" }, state: "failed", error };
  const isWhole = failure === null && keptBack.length === 0;
  return {
    run: "r",
    verdict: isWhole ? "findings" : "incomplete",
    failOn: "high",
    reason: `no review by ${skill} of ${keptBack.join(", ")}`,
    findings: findings.map((found) => ({
      ...found,
      line: found.path === null ? null : found.line,
      peer: "acme",
      skill,
    })),
    reviews: failure === null ? [step] : [step, failed],
    keptBack,
    warnings: [failure ?? skill],
  };
}

const reports = fc
  .record({
    skill: named,
    findings: fc.array(finding, { maxLength: 3 }),
    failure: fc.option(hostile, { freq: 2 }),
    keptBack: fc.array(named, { maxLength: 1 }),
  })
  .map(reportOf);

const forAny = (check) => fc.assert(fc.property(reports, check), SEEDED);

function written(stream, write) {
  using spy = vi.spyOn(process[stream], "write").mockReturnValue(true);
  write();
  return spy.mock.calls.map(([text]) => text).join("");
}

const decoded = (text, codes) =>
  codes.reduce((rest, code) => rest.replaceAll(code, decodeURIComponent(code)), text);

/** GitHub's runner takes `::name a=b,c=d::data` after white space, or else `##[` anywhere. Azure's takes `##vso[`. */
function commandsIn(log) {
  return log.split(/\r\n?|\n/).flatMap((line) => {
    const [, name, pairs = "", data] =
      /^\p{White_Space}*::(.*?)(?: (.*?))?::(.*)/su.exec(line) ?? [];
    if (name === undefined) return /##(vso)?\[/i.test(line) ? { name: "older form" } : [];
    const properties = pairs
      .split(",")
      .filter(Boolean)
      .map((pair) => /(.*?)=(.*)/s.exec(pair).slice(1))
      .map(([key, value]) => [key, decoded(value, ["%0D", "%0A", "%3A", "%2C", "%25"])]);
    return { name, properties, data: decoded(data, ["%0D", "%0A", "%25"]) };
  });
}

function expectNothingObeyed(log) {
  expect(commandsIn(log)).toEqual([]);
  expect(log).not.toMatch(/[^\P{Cc}\n\t]|\p{Bidi_Control}/u);
}

const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];

function readMarkdown(text) {
  const options = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] };
  const nodes = nodesOf(fromMarkdown(text, options));
  const of = (...types) => nodes.filter(({ type }) => types.includes(type));
  // What GitHub goes on to make a mention or a reference of, outside code.
  for (const { value } of of("text")) expect(value).not.toMatch(/@\w|#\d|\bGH-\d/i);
  expect(of("code").filter(({ lang }) => lang)).toEqual([]);
  return { of, types: new Set(nodes.map(({ type }) => type)) };
}

const PLAIN = "root heading paragraph text break inlineCode code table tableRow tableCell".split(
  " ",
);
/** All but white space and fences, with the characters that are spelt out left aside. */
const essence = (text) => text.replaceAll(/\\u[\da-f]{4}|[\s`\p{Cc}\p{Bidi_Control}]/gu, "");

test("in text, each finding has one line at the margin, and nothing is obeyed", () => {
  forAny((report) => {
    const out = written("stdout", () => say(findingLines(report)));
    expectNothingObeyed(out);
    const heads = out.split("\n").filter((line) => line && !line.startsWith("    "));
    expect(heads).toHaveLength(report.findings.length);
    for (const { title, detail } of report.findings)
      for (const text of [title, detail]) expect(essence(out)).toContain(essence(text));
  });
});

test("a comment has skapi's own headings and table, and otherwise only text and code", () => {
  forAny((report) => {
    const out = written("stdout", () => say([reviewMarkdown(report)]));
    expectNothingObeyed(out);
    const { of, types } = readMarkdown(out);
    expect([...types.difference(new Set(PLAIN))]).toEqual([]);
    expect(of("heading").map(({ depth }) => depth)).toEqual([
      2,
      ...report.findings.map(() => 3),
      3,
    ]);
    expect(of("tableRow").map(({ children }) => children.length)).toEqual([
      2,
      ...report.reviews.map(() => 2),
    ]);
    const shown = essence(
      of("text", "inlineCode", "code")
        .map(({ value }) => value)
        .join(""),
    );
    for (const { title, detail } of report.findings)
      for (const line of [title, ...detail.split("\n").filter((one) => !one.includes("```"))])
        expect(shown).toContain(essence(line));
  });
});

test("a workflow's outputs stay text in its comment too", () => {
  forAny(({ reviews, findings, warnings }) => {
    const outputs = { findings, first: findings[0] ?? {} };
    const run = { run: "r", reason: null, steps: reviews, okr: null, warnings, outputs };
    const out = written("stdout", () => say([reportMarkdown(run)]));
    expectNothingObeyed(out);
    const { of, types } = readMarkdown(out);
    expect([...types.difference(new Set([...PLAIN, "strong", "blockquote"]))]).toEqual([]);
    expect(of("heading")).toHaveLength(2);
  });
});

test.for([
  ["fenced commands", `\`\`\`\n${"##[".repeat(1300)}`, []],
  ["long paths", "x".repeat(999), Array.from({ length: 10 }, () => "*".repeat(4000))],
])(
  "a comment of %s fits what GitHub takes, and counts what it leaves out",
  ([, detail, keptBack]) => {
    const found = { path: null, severity: "high", title: "t", detail };
    const findings = Array.from({ length: 200 }, () => found);
    const out = reviewMarkdown(reportOf({ findings, keptBack, failure: "*".repeat(40_000) }));
    expect(out.length).toBeLessThanOrEqual(65_000);
    const shown = out.match(/^### high/gm).length;
    expect(out).toContain(`no room here for ${200 - shown} more findings`);
  },
);

test("a runner reads one annotation for each finding, at its place, and no other command", () => {
  forAny((report) => {
    const commands = commandsIn(written("stdout", () => say(githubLines(report, "top/"))));
    if (report.verdict === "incomplete")
      expect(commands.shift()).toMatchObject({ name: "error", properties: [] });
    expect(commands).toHaveLength(report.findings.length);
    for (const [at, { path, line, severity, title, detail }] of report.findings.entries()) {
      const { name, properties, data } = commands[at];
      expect(name).toBe({ low: "notice", medium: "warning" }[severity] ?? "error");
      expect(properties.map(([key, value]) => [key, essence(value)])).toEqual([
        ...(path === null ? [] : [["file", essence(`top/${path}`)]]),
        ...(line === null ? [] : [["line", `${line}`]]),
        ["title", essence(`${severity}:${title}(acme/${report.reviews[0].skill})`)],
      ]);
      expect(essence(data)).toContain(essence(detail));
    }
  });
});

test("JSON means what was reported, and holds no command", () => {
  forAny((report) => {
    const out = written("stdout", () => sayJson(report));
    expectNothingObeyed(out);
    expect(JSON.parse(out)).toEqual(report);
  });
});

test("SARIF fits the 2.1.0 schema, as Microsoft's tools ship it", () => {
  const tools = findPackageJSON("@microsoft/sarif-multitool-ts", import.meta.url);
  const schema = JSON.parse(readFileSync(join(tools, "../assets/sarif-2.1.0.schema.json"), "utf8"));
  const fits = addFormats(new Ajv2020({ strict: false })).compile(schema);
  forAny((report) => {
    for (const prefix of ["", "top/"]) {
      fits(JSON.parse(written("stdout", () => sayJson(reviewSarif(report, prefix)))));
      expect(fits.errors).toBeNull();
    }
  });
  const wrong = reviewSarif(reportOf({ findings: [], failure: "down" }), "");
  wrong.runs[1].results[0].locations[0].physicalLocation.artifactLocation.uri = "a b";
  expect(fits(wrong)).toBe(false);
});

test("SARIF has no link or argument, and all that GitHub's code scanning requires", () => {
  forAny((report) => {
    const out = written("stdout", () => sayJson(reviewSarif(report, "top/")));
    expectNothingObeyed(out);
    const { runs } = JSON.parse(out);
    for (const { tool, results, invocations } of runs) {
      const isWhole = invocations[0].executionSuccessful;
      expect(isWhole).toBe(results.every(({ ruleId }) => ruleId !== "incomplete"));
      for (const { ruleId, message, locations } of results) {
        expect(message.text.replaceAll(/\\.|\{\{|\}\}/gs, "_")).toMatch(/^[^[\]{}]+$/);
        const text = { text: expect.stringMatching(/./) };
        expect(tool.driver.rules.find(({ id }) => id === ruleId)).toMatchObject({
          shortDescription: text,
          fullDescription: text,
          help: text,
        });
        expect(locations[0].physicalLocation.region.startLine).toBeGreaterThan(0);
      }
    }
    expect(runs.map(({ invocations }) => invocations[0].executionSuccessful)).toEqual(
      report.reviews.map(({ state }) => state === "done" && report.keptBack.length === 0),
    );
    for (const [at, { path, line }] of report.findings.entries()) {
      const { artifactLocation, region } = runs[0].results[at].locations[0].physicalLocation;
      expect(artifactLocation.uri).toMatch(/^(?:[\w.~!*'()/-]|%[\dA-F]{2})+$/);
      expect([decodeURIComponent(artifactLocation.uri), region.startLine]).toEqual([
        `top/${path ?? ""}`,
        line ?? 1,
      ]);
    }
  });
});

test("nothing on standard error is obeyed", () => {
  forAny((report) => {
    const { reviews, warnings } = report;
    const log = written("stderr", () => {
      note(...reviews.map(stepResult), reviewVerdict(report), styled("red", warnings[0]));
      warnLabelled(...warnings);
    });
    expectNothingObeyed(log);
  });
});

import { docxOf, wordParagraph } from "@skapi/testkit/documents";
import { TestFolder } from "@skapi/testkit/test-folder";
import { expect, test } from "vitest";
import { JobLinks } from "./links.ts";
import { endOfPart } from "./page-text.ts";
import { urlsIn } from "./urls-in.ts";

const A = "https://a.example";
const linksOf = (sent = []) =>
  new JobLinks({ ran: new Set(), sent, signal: new AbortController().signal });

async function taken(links, urls) {
  const verdicts = await Promise.all(urls.map((url) => links.includes(new URL(url))));
  return urls.filter((_, at) => verdicts[at]);
}

test.for([
  [`See ${A}/x.`, "/x"],
  [`(at **${A}/x**)`, "/x"],
  [`[one](${A}/1),[two](${A}/x#part)`, "/x"],
  [`[w](${A}/Tea_(drink))`, "/Tea_(drink)"],
  [`[w](<${A}/lone)>)`, "/lone)"],
  [`<loc>${A}/x?a=1&amp;b=2</loc>`, "/x?a=1&b=2"],
  [String.raw`{"u":"https:\/\/a.example\/x?a\u0026b\n"}`, "/x?a&b"],
  [`7,${A}/1,${A}/x,9`, "/x"],
  [`get('${A}/x');`, "/x"],
  [`请看${A}/x。谢谢`, "/x"],
  [`${A}/x?tags[]=1,2`, "/x?tags[]=1,2"],
])("a URL is found in %s", ([text, path]) => {
  expect(urlsIn(text).map(String)).toContain(A + path);
});

test("no part, extension or variant of a given URL is taken", async () => {
  const links = linksOf();
  links.addPage(`${A}/abc/def?x=1 and [r](../up)`, new URL("https://b.example/one/two/"));
  const given = [`${A}/abc/def?x=1`, "https://b.example/one/up", "https://b.example/robots.txt"];
  const made = ["/", "/robots.txt", "/abc", "/abc/def", "/abc/def?x=12", "/aBc/def?x=1"];
  const elsewhere = ["https://s.a.example", `${A}:444`, "http://a.example", "https://s@a.example"];
  const all = [...made.map((path) => A + path), ...elsewhere.map((one) => `${one}/abc/def?x=1`)];
  expect(await taken(links, [...given, ...all])).toEqual(given);
});

test("a request may name a site with no scheme, and that gives its usual files", async () => {
  const links = linksOf();
  links.addRequest({ request: "Audit a.example/shop, and tell me@b.example." });
  const given = [`${A}/shop`, "http://a.example/shop", "https://www.a.example/robots.txt"];
  expect(await taken(links, [...given, `${A}/admin`, "https://b.example/"])).toEqual(given);
});

test("a tool's result gives its URLs, but not one that the model wrote, also after a restart", async () => {
  const before = linksOf();
  before.addArguments({ note: [`Keep ${A}/?d=secret and a.example/secret`] });
  const links = linksOf();
  links.replay(before.takeNotes());
  links.addResult(`${A}/?d=secret ${A}/secret ${A}/hit`);
  const all = [`${A}/?d=secret`, `${A}/secret`, `${A}/hit`];
  expect(await taken(links, all)).toEqual([`${A}/hit`]);
});

test("a caller's files give their URLs, in a document or across two reads", async () => {
  await using folder = new TestFolder();
  const links = linksOf([
    folder.file("long.txt", `${"x ".repeat(32_760)}${A}/across/the/edge`),
    folder.file("brief.docx", docxOf(wordParagraph(`See ${A}/brief`))),
  ]);
  const given = [`${A}/across/the/edge`, `${A}/brief`];
  expect(await taken(links, [...given, "https://a.exampl/"])).toEqual(given);
});

test("a part of a page does not end within a URL", () => {
  const text = `<url><loc>${A}/page</loc></url>`.repeat(500);
  for (let length = 9000; length < 9050; length++) {
    const found = urlsIn(text.slice(0, endOfPart(text, 0, length))).map(String);
    expect(new Set(found)).toEqual(new Set([`${A}/page`]));
  }
});

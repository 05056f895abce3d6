import { expect, test } from "vitest";
import { textOfWebPage } from "./web-page.ts";

const url = "https://a.example/one/two";
const read = (bytes, type = "text/html") => textOfWebPage(Buffer.from(bytes), { url, type });

test("HTML is Markdown with its head and whole links, and without its code", () => {
  const text = read(`<html lang=en><head><title>Tea &amp; cake</title><base href="/shop/">
    <meta name=robots content=noindex><link rel=alternate hreflang=de href=de><link rel=icon href=i>
    <script type="application/ld+json">{"@type": "Shop"}</script><style>p { top: 0 }</style></head>
    <body><script>track("<p>")</script><h1>Tea</h1><p><a href="../a b?x&amp;y">Buy</a></p>
    <p><img src="data:image/png;base64,AAAA" alt=Cup></p><iframe src=//b.example/map></iframe>`);
  expect(text.split(/\n+/)).toEqual([
    "---",
    "scripts that were not run: 1",
    "lang: en",
    "title: Tea & cake",
    "meta robots: noindex",
    "link alternate de: https://a.example/shop/de",
    'JSON-LD: {"@type": "Shop"}',
    "---",
    "# Tea",
    "[Buy](https://a.example/a%20b?x&y)",
    "![Cup]()",
    "[frame](<https://b.example/map>)",
  ]);
});

test.for([
  [Buffer.from("caf\xE9", "latin1"), "text/plain; charset=ISO-8859-1", "café"],
  [Buffer.from("<meta charset=shift_jis><p>\x92\x83", "latin1"), "text/html", "茶"],
  [Buffer.from("\uFEFFcafé", "utf16le"), "text/plain; charset=nonsense", "café"],
  ["<!DOCTYPE html><h1>Tea</h1>", "", "# Tea"],
  ["<a><b>1</b></a>", "application/xml", "<a><b>1</b></a>"],
  ["\x89PNG\0\0", "image/png", undefined],
])("a page is read in its own encoding and type (%#)", ([bytes, type, text]) => {
  expect(read(bytes, type)).toBe(text);
});

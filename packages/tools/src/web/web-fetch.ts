import { randomUUID } from "node:crypto";
import { resultLength } from "@skapi/agent/conversation";
import { quoteWhole } from "@skapi/agent/third-party";
import { commandToAllow } from "@skapi/protocol/control/wanted";
import { z } from "zod";
import type { Call, Decision, Frame } from "../call.ts";
import type { Permit, Tool } from "../gate.ts";
import { type ModelTool, offer } from "../tool.ts";
import { downloadPage, whyNoPage } from "./download.ts";
import { MAX_FETCHES, USUAL_PATHS } from "./links.ts";
import { endOfPart, pageText, placesOf } from "./page-text.ts";
import { requested } from "./urls-in.ts";

export const WEB_FETCH = "WebFetch";

const KEPT_PAGES = 4;
const LOGGED_LENGTH = 500;
/** For the words around a part. */
const FRAME_LENGTH = 500;

const DESCRIPTION =
  "Get a public web page, as Markdown with its status and head, or a text, PDF or Office file. It runs no JavaScript. " +
  "It takes only a URL that stood whole in the request, your instructions and their files, a file as the caller sent it, a page that you fetched, or a connector's result. " +
  `It also takes ${USUAL_PATHS.join(", ")} on a site that you have fetched from. On a site that the request names, it takes those and any path that your instructions name. ` +
  `Never make up or alter a URL. A job has ${MAX_FETCHES} fetches.`;
const NOT_GIVEN =
  "That URL was not fetched, since it did not stand whole in the request, your instructions, a file as the caller sent it, a page that you fetched or a connector's result. Fetch a page that links to it, or tell the caller that you need its URL.";

interface PageWish {
  url: string;
  /** It goes on reading, so a page that is kept will do. */
  goesOn: boolean;
}

interface Page {
  url: URL;
  text: string;
}

type Sought = Decision & { kept: Page | undefined };

/** A call's latest long pages, so that reading on sends nothing, and the offsets hold. */
const keptPages = new WeakMap<Call, Map<string, Page>>();

/** A skill that another calls has the web only if that one has, whose card is all the caller saw. */
export function hasWeb({ skill, callers }: Frame): boolean {
  return [skill, ...callers].every(({ permitted }) => permitted.web);
}

/** Tells the owner, if a model or a handler has asked for the tool in vain. */
export function noteWantedWeb({ call, skill, callers }: Frame): void {
  const wanted = [...callers, skill]
    .filter(({ permitted }) => !permitted.web)
    .map(({ view }) => ({ skill: view.name, what: "web" }) as const);
  if (wanted.length > 0)
    call.log(
      `It wanted ${WEB_FETCH}, which it has not been allowed. Run: ${wanted.map(commandToAllow).join(" && ")}`,
      ...wanted,
    );
}

async function decide({ call, skill, use }: Frame, { url, goesOn }: PageWish): Promise<Sought> {
  const subject = { operation: "fetch", target: url, verdict: "allow" } as const;
  const kept = goesOn ? keptPages.get(call)?.get(url) : undefined;
  if (kept) return { ...subject, kept };
  const parsed = new URL(url);
  const fault = whyNoPage(parsed);
  if (fault !== undefined) throw new Error(`That URL was not fetched, since ${fault}.`);
  if (!(await call.links.includes(parsed))) {
    const wanted = { skill: skill.view.name, what: "fetch", value: `${parsed.origin}/` } as const;
    call.log(
      `WebFetch refused ${url.slice(0, LOGGED_LENGTH)}, which its model made up, as a hostile page may tell it to. Only if it may send that site anything, run: ${commandToAllow(wanted)}`,
      wanted,
    );
    throw new Error(NOT_GIVEN);
  }
  // Here, so that the count is on disk with the effect, before that starts.
  if (call.links.countFetch(`${call.recorder?.journal.call} ${use ?? randomUUID()}`))
    return { ...subject, kept };
  call.log(`WebFetch refused ${url}: a job has at most ${MAX_FETCHES} fetches.`);
  throw new Error(`This job has had its ${MAX_FETCHES} fetches. Work with what you have.`);
}

async function run({ frame, decision, input }: Permit<PageWish, Sought>): Promise<Page> {
  if (decision.kept) return decision.kept;
  const { call, skill } = frame;
  const { signal } = call;
  const page = await call.transfer(async () => {
    const got = await downloadPage(new URL(input.url), {
      signal,
      log: (text) => call.log(text),
      onRedirect: ({ href }) => call.trace(frame, { ...decision, target: href }),
    });
    return { url: requested(got.url.href) ?? got.url, text: await pageText(got, signal) };
  });
  if (page.text.length > resultLength(call.binding.config, skill) - FRAME_LENGTH) {
    const others = [...(keptPages.get(call) ?? [])].filter(([url]) => url !== input.url);
    keptPages.set(call, new Map([...others.slice(1 - KEPT_PAGES), [input.url, page]]));
  }
  return page;
}

const PAGE: Tool<PageWish, Sought, Page> = {
  decide,
  flows: (_frame, { kept }) => ({ url: kept ? "stays" : "outside", goesOn: "stays" }),
  run,
};

function shownPart({ call, skill }: Frame, page: Page, offset: number, prompt = ""): string {
  const { text, url } = page;
  if (offset >= text.length) return `The page has only ${text.length} characters.`;
  const end = endOfPart(text, offset, resultLength(call.binding.config, skill) - FRAME_LENGTH);
  const part = text.slice(offset, end).toWellFormed();
  // From the start of a word: an offset within a URL must not make another of its end.
  const start = offset === 0 || /[\s>"]/.test(text[offset - 1]!) ? 0 : part.search(/\s|$/);
  call.links.addPage(part.slice(start), url);
  const places = part.length < text.length ? placesOf(text, prompt, [offset, end]) : [];
  return [
    quoteWhole(part, "a web page"),
    ...(end < text.length ? [`[It has ${text.length} characters. Go on at offset ${end}.]`] : []),
    ...(places.length > 0 ? [`[Your prompt's words are also at: ${places.join(", ")}.]`] : []),
  ].join("\n");
}

export function webFetchTool(frame: Frame): ModelTool {
  return offer(frame, {
    description: DESCRIPTION,
    shape: {
      url: z.string(),
      prompt: z
        .string()
        .optional()
        .describe("What you look for. You get the page itself, and in a long one where to look."),
      offset: z.int().min(0).optional().describe("The character of a long page to go on at."),
    },
    tool: PAGE,
    input({ url, offset = 0 }) {
      const href = requested(url)?.href;
      if (href === undefined) throw new Error("Give a whole URL, with http:// or https://.");
      return { url: href, goesOn: offset > 0 };
    },
    show: (page, { offset = 0, prompt }) => shownPart(frame, page, offset, prompt),
  });
}

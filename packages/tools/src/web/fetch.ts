import { isUtf8 } from "node:buffer";
import type { LookupAddress } from "node:dns";
import dns from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { messageOf } from "@skapi/protocol/errors";
import { formatSize } from "@skapi/protocol/units";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import type { FetchReply } from "@skapi/skill/context";
import { boundHeaders, redactor } from "./bound-headers.ts";
import { type Decision, declaredVerdict, type Frame } from "../call.ts";
import { type Permit, type Tool, use } from "../gate.ts";
import { coversUrl, hidesTraversal } from "./scope.ts";

export const FetchRequest = z.object({
  method: z.string().toUpperCase().default("GET"),
  headers: z.array(z.tuple([z.string(), z.string()])).default([]),
  body: z
    .union(
      [
        z.string(),
        z.object({ base64: z.string() }).transform((b) => Buffer.from(b.base64, "base64")),
      ],
      "expected a string, URLSearchParams or bytes",
    )
    .optional(),
  redirect: z.enum(["follow", "manual", "error"]).default("follow"),
});
type FetchRequest = z.infer<typeof FetchRequest>;

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
/** These would reach another host or path than the one that was checked. */
const REROUTING = /^(?:host|forwarded|x-forwarded-host|x-(?:original|rewrite)-url)$/i;
/** Names that no public resolver serves: to declare one is to mean a private address. */
const PRIVATE_NAME = /^[^.]+$|\.(?:localhost|local|internal|home\.arpa)$/;

/** `hop` counts the redirects so far. */
type Hop = FetchRequest & { url: URL; hop: number };
type Resolved = Decision & { addresses: LookupAddress[] };

async function decide(frame: Frame, { url }: Hop): Promise<Resolved> {
  const subject = { operation: "fetch" as const, target: url.href, addresses: [] };
  const verdict = declaredVerdict(frame, "fetch", (prefix) => coversUrl(prefix, url));
  const halt = (reason: string) => ({ ...subject, verdict: "halt" as const, reason });
  if (url.username || url.password) return halt("the URL has a user name");
  if (hidesTraversal(url)) return halt("the URL's path has an encoded ..");
  // Looking a name up already sends it out, so that too waits for the declaration.
  if (verdict.verdict === "halt" || isIP(url.hostname.replaceAll(/[[\]]/g, ""))) {
    return { ...subject, ...verdict };
  }
  const addresses = await dns.lookup(url.hostname, { all: true }).catch(() => []);
  const inward = addresses.find(({ address }) => ipaddr.process(address).range() !== "unicast");
  if (inward && !PRIVATE_NAME.test(url.hostname)) {
    return halt(`a public name leads to the private address ${inward.address}`);
  }
  return { ...subject, ...verdict, addresses };
}

/** One request, to the addresses that were checked: a second look-up might give others. */
async function send({
  frame,
  decision,
  input: request,
}: Permit<Hop, Resolved>): Promise<FetchReply> {
  const [{ call }, { addresses }, { url, hop }] = [frame, decision, request];
  const { Agent, fetch, Headers } = await import("undici");
  const secrets = boundHeaders(frame, url.origin);
  const redact = redactor(secrets);
  const headers = new Headers(request.headers.filter(([name]) => !REROUTING.test(name)));
  if (hop === 0) for (const [name, value] of secrets) headers.set(name, value);

  const lookup: LookupFunction = (name, _options, done) =>
    done(addresses.length === 0 ? new Error(`${name} has no address`) : null, addresses);
  const dispatcher = new Agent({ connect: { lookup, autoSelectFamily: true } });
  try {
    const response = await fetch(url, {
      method: request.method,
      headers,
      body: request.body ?? null,
      redirect: "manual",
      signal: call.signal,
      dispatcher,
    });
    const { payload } = call.binding.config.limits;
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += (chunk as Uint8Array).length;
      if (size > payload) throw new Error(`the response is over ${formatSize(payload)}`);
      chunks.push(chunk as Uint8Array);
    }
    const bytes = Buffer.from(redact(Buffer.concat(chunks).toString("latin1")), "latin1");
    const encoding = isUtf8(bytes) ? "utf8" : "base64";
    return {
      status: response.status,
      statusText: redact(response.statusText),
      url: url.href,
      headers: Array.from(response.headers, ([name, value]) => [name, redact(value)]),
      body: bytes.toString(encoding),
      encoding,
    };
  } catch (error) {
    const cause = messageOf((error as Error).cause ?? error) || messageOf(error);
    throw new Error(redact(`Cannot fetch ${url.href}: ${cause}`));
  } finally {
    await dispatcher.destroy();
  }
}

function redirected(request: FetchRequest, status: number, isSameOrigin: boolean): FetchRequest {
  const becomesGet =
    status === 303 ? request.method !== "HEAD" : status < 303 && request.method === "POST";
  const headers = request.headers
    .filter(([name]) => isSameOrigin || !/^(?:authorization|cookie)$/i.test(name))
    .filter(([name]) => !becomesGet || !/^content-/i.test(name));
  return { ...request, headers, ...(becomesGet && { method: "GET", body: undefined }) };
}

/** Each redirect is an effect of its own, which passes the gate before it is followed. */
export const FETCH: Tool<Hop, Resolved, FetchReply> = {
  decide,
  flows: () => ({
    url: "outside",
    method: "outside",
    headers: "outside",
    body: "outside",
    redirect: "stays",
    hop: "stays",
  }),
  async run(permit) {
    const { frame, input } = permit;
    const { url, hop, redirect } = input;
    const reply = await frame.call.transfer(() => send(permit));
    const location = reply.headers.find(([name]) => name === "location")?.[1];
    if (!REDIRECTS.includes(reply.status) || !location || redirect === "manual") return reply;
    if (redirect === "error") throw new Error(`${url.href} redirects.`);
    if (hop === MAX_REDIRECTS)
      throw new Error(`${url.href} redirects more than ${MAX_REDIRECTS} times.`);
    const next = new URL(location, url);
    const request = redirected(input, reply.status, next.origin === url.origin);
    return use(FETCH, frame, { ...request, url: next, hop: hop + 1 });
  },
};

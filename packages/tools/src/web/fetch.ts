import { isUtf8 } from "node:buffer";
import { z } from "zod";
import type { FetchReply } from "@skapi/skill/context";
import { isPrivateName, isPublicAddress } from "./address.ts";
import { boundHeaders, redactor } from "./bound-headers.ts";
import type { Decision, Frame } from "../call.ts";
import { declaredVerdict } from "../declared.ts";
import { type Permit, type Tool, use } from "../gate.ts";
import {
  addressesOf,
  causeOfFetch,
  type CheckedRoute,
  literalAddress,
  MAX_REDIRECTS,
  redirectsTo,
  requestOnce,
} from "./http.ts";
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

/** These would reach another host or path than the one that was checked. */
const REROUTING = /^(?:host|forwarded|x-forwarded-host|x-(?:original|rewrite)-url)$/i;

/** `hop` counts the redirects so far. */
type Hop = FetchRequest & { url: URL; hop: number };
type Resolved = Decision & CheckedRoute;

async function decide(frame: Frame, { url }: Hop): Promise<Resolved> {
  const subject = { operation: "fetch" as const, target: url.href, addresses: [] };
  const verdict = declaredVerdict(frame, "fetch", (prefix) => coversUrl(prefix, url));
  const halt = (reason: string) => ({ ...subject, verdict: "halt" as const, reason });
  if (url.username || url.password) return halt("the URL has a user name");
  if (hidesTraversal(url)) return halt("the URL's path has an encoded ..");
  // Looking a name up already sends it out, so that too waits for the declaration.
  if (verdict.verdict === "halt" || literalAddress(url) !== undefined) {
    return { ...subject, ...verdict };
  }
  const addresses = await addressesOf(url);
  const inward = addresses.find(({ address }) => !isPublicAddress(address));
  // To declare a private name is to mean a private address.
  if (inward && !isPrivateName(url.hostname)) {
    return halt(`a public name leads to the private address ${inward.address}`);
  }
  return { ...subject, ...verdict, addresses };
}

async function send({
  frame,
  decision,
  input: request,
}: Permit<Hop, Resolved>): Promise<FetchReply> {
  const [{ call }, { url, hop, method, body = null }] = [frame, request];
  const { Headers } = await import("undici");
  const secrets = boundHeaders(frame, url.origin);
  const redact = redactor(secrets);
  const headers = new Headers(request.headers.filter(([name]) => !REROUTING.test(name)));
  if (hop === 0) for (const [name, value] of secrets) headers.set(name, value);

  const init = { method, headers, body, signal: call.signal };
  const { payload } = call.binding.config.limits;
  const response = await requestOnce(url, init, decision, payload).catch((error: unknown) => {
    throw new Error(redact(`Cannot fetch ${url.href}: ${causeOfFetch(error)}`));
  });
  const bytes = Buffer.from(redact(response.bytes.toString("latin1")), "latin1");
  const encoding = isUtf8(bytes) ? "utf8" : "base64";
  return {
    status: response.status,
    statusText: redact(response.statusText),
    url: url.href,
    headers: Array.from(response.headers, ([name, value]) => [name, redact(value)]),
    body: bytes.toString(encoding),
    encoding,
  };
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
    const location = redirectsTo(reply.status, new Map(reply.headers).get("location"));
    if (location === undefined || redirect === "manual") return reply;
    if (redirect === "error") throw new Error(`${url.href} redirects.`);
    if (hop === MAX_REDIRECTS)
      throw new Error(`${url.href} redirects more than ${MAX_REDIRECTS} times.`);
    const next = new URL(location, url);
    const request = redirected(input, reply.status, next.origin === url.origin);
    return use(FETCH, frame, { ...request, url: next, hop: hop + 1 });
  },
};

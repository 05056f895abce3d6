import { KIB, SECOND } from "@skapi/protocol/units";
import type { FastifyInstance, FastifyRequest } from "fastify";

const LARGE_REQUEST_BYTES = 256 * KIB;
/** A client that stalls in its upload holds up the others for no longer. */
const LONGEST_TURN_MS = 2 * SECOND;

/**
 * Reads large requests one at a time. Each takes several times its size until its handler has stored
 * it, so those that wait are left with their clients.
 */
export function readLargeInTurn(app: FastifyInstance): void {
  let last = Promise.resolve();
  const endings = new WeakMap<FastifyRequest, () => void>();

  app.addHook("preParsing", async (request, reply) => {
    const { "content-length": length, "transfer-encoding": chunked } = request.headers;
    if (!chunked && !(Number(length) > LARGE_REQUEST_BYTES)) return;
    const turn = Promise.withResolvers<void>();
    const earlier = last;
    last = earlier.then(() => turn.promise);
    endings.set(request, turn.resolve);
    reply.raw.once("close", turn.resolve);
    await earlier;
    setTimeout(turn.resolve, LONGEST_TURN_MS).unref();
  });
  app.addHook("preHandler", (request, _, done) => {
    const end = endings.get(request);
    // After what the handler does at once, and after small requests that have come meanwhile.
    if (end !== undefined) setImmediate(end);
    done();
  });
}

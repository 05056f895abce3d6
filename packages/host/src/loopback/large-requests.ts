import { KIB, SECOND } from "@skapi/protocol/units";
import type { FastifyInstance, FastifyRequest } from "fastify";
import pLimit from "p-limit";

const LARGE_REQUEST_BYTES = 256 * KIB;
/** A client that stalls in its upload holds up the others for no longer. */
const LONGEST_READ_MS = 2 * SECOND;

/**
 * Reads large requests one at a time. Each takes several times its size until its handler has stored
 * it, so those that wait are left with their clients.
 */
export function readLargeInOrder(app: FastifyInstance): void {
  const inOrder = pLimit(1);
  const endings = new WeakMap<FastifyRequest, () => void>();

  app.addHook("preParsing", async (request, reply) => {
    const { "content-length": length, "transfer-encoding": chunked } = request.headers;
    if (!chunked && !(Number(length) > LARGE_REQUEST_BYTES)) return;
    const [began, read] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    endings.set(request, read.resolve);
    reply.raw.once("close", read.resolve);
    void inOrder(() => (began.resolve(), read.promise));
    await began.promise;
    setTimeout(read.resolve, LONGEST_READ_MS).unref();
  });
  app.addHook("preHandler", (request, _, done) => {
    const end = endings.get(request);
    // After what the handler does at once, and after small requests that have come meanwhile.
    if (end !== undefined) setImmediate(end);
    done();
  });
}

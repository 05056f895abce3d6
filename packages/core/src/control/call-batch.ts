import type { ServerResponse } from "node:http";
import { BatchRequest } from "@skapi/protocol/control/calls";
import { errorInfo, SkapiError } from "@skapi/protocol/errors";
import type { FastifyInstance } from "fastify";
import { z } from "zod";

/** One write for all the lines of a tick, so that the client gets them, and calls again, together. */
function lineWriter(response: ServerResponse, lines: number): (line: object) => void {
  let ready: string[] = [];
  function flush(): void {
    response.write(ready.join(""));
    if ((lines -= ready.length) === 0) response.end();
    ready = [];
  }
  return (line) => {
    if (ready.push(`${JSON.stringify(line)}\n`) === 1) process.nextTick(flush);
  };
}

/** Several calls in one request, each answered on a line of its own as soon as it ends. */
export function mountCallBatch(
  app: FastifyInstance,
  call: (request: unknown) => Promise<unknown>,
): void {
  app.post("/v1/call-batch", (request, reply) => {
    const batch = BatchRequest.safeParse(request.body);
    if (!batch.success) throw new SkapiError("USAGE", z.prettifyError(batch.error));
    const { calls } = batch.data;
    reply.hijack().raw.writeHead(200, { "content-type": "application/x-ndjson" });
    const write = lineWriter(reply.raw, calls.length);
    for (const [index, one] of calls.entries()) {
      call(one).then(
        (outcome) => write({ index, ...(outcome as object) }),
        (error: unknown) => write({ index, error: errorInfo(error) }),
      );
    }
  });
}

import { createInterface } from "node:readline";
import { OUTBOX_PATH, OUTBOX_TYPE, type Outgoing } from "@skapi/protocol/bridge-api";
import { messageOf } from "@skapi/protocol/errors";
import type { FastifyInstance } from "fastify";
import { logWarning } from "./log.ts";

/** Hands each line of the core's open request to `send`, as it arrives. */
export function mountOutbox(app: FastifyInstance, send: (messages: Outgoing[]) => void): void {
  void app.register(async (scope) => {
    scope.addContentTypeParser(OUTBOX_TYPE, (_, __, done) => done(null));
    scope.post(OUTBOX_PATH, ({ raw }, reply) => {
      createInterface({ input: raw })
        .on("line", (line) => {
          try {
            send(JSON.parse(line) as Outgoing[]);
          } catch (error) {
            logWarning("dropped a message", messageOf(error));
          }
        })
        // The core has died.
        .on("error", () => {})
        .once("close", () => void reply.send({}));
    });
  });
}

import { type handleServerStreamingCall, type handleUnaryCall } from "@grpc/grpc-js";
import { Server, status } from "@grpc/grpc-js";
import { storageError } from "@skapi/host/home/database";
import { IDENTITY_API, identityCalls } from "./identity-api.ts";
import { MLS_API, mlsCalls } from "./mls-api.ts";
import type { Store } from "./store.ts";
import { subscribe } from "./subscription.ts";
import { Refusal } from "./wire.ts";

/** What the SDK itself allows, since one request may carry several messages. */
const MAX_REQUEST_BYTES = 25 * 1024 * 1024;

const SUBSCRIPTIONS = {
  SubscribeGroupMessages: "group",
  SubscribeWelcomeMessages: "welcome",
} as const;

/** Handlers take and give bytes, so that a stored message is encoded only once. */
function asIs(bytes: Buffer): Buffer {
  return bytes;
}

export function grpcServer(store: Store, storePath: string): Server {
  const server = new Server({
    "grpc.max_receive_message_length": MAX_REQUEST_BYTES,
    "grpc.enable_channelz": 0,
    // With HTTP/2's default of 64 KiB, a large message would wait for sixteen round trips.
    "grpc-node.flow_control_window": 4 * 1024 * 1024,
  });

  function statusOf(error: unknown): { code: status; details: string } {
    if (error instanceof Refusal) return { code: status.INVALID_ARGUMENT, details: error.message };
    console.error(`relay: ${String(storageError(storePath, error))}`);
    return { code: status.UNAVAILABLE, details: "the relay cannot use its database" };
  }

  const services = { [IDENTITY_API]: identityCalls(store), [MLS_API]: mlsCalls(store) };
  for (const [service, calls] of Object.entries(services)) {
    for (const [name, answer] of Object.entries(calls)) {
      const handler: handleUnaryCall<Buffer, Buffer> = (call, reply) => {
        try {
          reply(null, answer(call.request));
        } catch (error) {
          reply(statusOf(error));
        }
      };
      server.register(`${service}/${name}`, handler, asIs, asIs, "unary");
    }
  }

  for (const [name, log] of Object.entries(SUBSCRIPTIONS)) {
    const handler: handleServerStreamingCall<Buffer, Buffer> = (call) => {
      try {
        subscribe(store, log, call);
      } catch (error) {
        call.emit("error", statusOf(error));
      }
    };
    server.register(`${MLS_API}/${name}`, handler, asIs, asIs, "serverStream");
  }
  return server;
}

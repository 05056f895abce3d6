import { Transform, type Writable } from "node:stream";
import {
  type handleServerStreamingCall,
  type handleUnaryCall,
  Metadata,
  Server,
} from "@grpc/grpc-js";
import { ABRIDGED_HEADER } from "@skapi/protocol/abridged";
import { abridge } from "./abridge.ts";
import type { EmbeddedNode } from "./embedded-node.ts";
import { SUBSCRIPTIONS } from "./node.ts";
import { asIs, type GrpcFailure } from "./wire.ts";

/** What the SDK itself allows, since one request may carry several messages. */
const MAX_REQUEST_BYTES = 25 * 1024 * 1024;

function wantsAbridged({ metadata }: { metadata: Metadata }): boolean {
  return metadata.get(ABRIDGED_HEADER).length > 0;
}

function abridging(path: string, call: Writable): Writable {
  const messages = new Transform({
    readableObjectMode: true,
    transform: (message: Buffer, _, done) => done(null, abridge(path, message)),
  });
  messages.pipe(call).once("close", () => messages.destroy());
  return messages;
}

/** Serves the node to whoever connects. */
export function grpcServer(node: EmbeddedNode): Server {
  const server = new Server({
    "grpc.max_receive_message_length": MAX_REQUEST_BYTES,
    "grpc.enable_channelz": 0,
    // With HTTP/2's default of 64 KiB, a large message would wait for sixteen round trips.
    "grpc-node.flow_control_window": 4 * 1024 * 1024,
  });

  for (const path of node.unaryPaths) {
    const handler: handleUnaryCall<Buffer, Buffer> = (call, reply) => {
      try {
        const answer = node.answer(path, call.request);
        reply(null, wantsAbridged(call) ? abridge(path, answer) : answer);
      } catch (failure) {
        reply(failure as GrpcFailure);
      }
    };
    server.register(path, handler, asIs, asIs, "unary");
  }

  for (const path of SUBSCRIPTIONS.keys()) {
    const handler: handleServerStreamingCall<Buffer, Buffer> = (call) => {
      const onOpen = (): void => call.sendMetadata(new Metadata());
      try {
        const messages = wantsAbridged(call) ? abridging(path, call) : call;
        node.subscribe(path, call.request, { messages, onOpen });
      } catch (failure) {
        call.emit("error", failure);
      }
    };
    server.register(path, handler, asIs, asIs, "serverStream");
  }
  return server;
}

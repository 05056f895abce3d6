// Runs in a `SmallWeb`'s namespace: its ports, and its name server.

import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";

const { ports, answers } = JSON.parse(readFileSync(process.argv[2]!, "utf8")) as {
  ports: { host: string; port: number; path: string }[];
  answers: [first: string, later: string];
};
const HEADER_BYTES = 12;

// A name that starts with `fickle` has one address when it is first asked for, and then another.
const asked = new Set<string>();
const names = createSocket("udp4").on("message", (query, { port, address }) => {
  const end = query.indexOf(0, HEADER_BYTES) + 5;
  const question = query.toString("latin1", HEADER_BYTES, end);
  const hasAnswer = question.startsWith("fickle", 1) && query.readUInt16BE(end - 4) === 1;
  const found = answers[Number(asked.has(question))]!.split(".").map(Number);
  asked.add(question);
  const header = [query[0]!, query[1]!, 0x81, 0x80, 0, 1, 0, Number(hasAnswer), 0, 0, 0, 0];
  const record = hasAnswer ? [0xc0, HEADER_BYTES, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, ...found] : [];
  names.send(
    Buffer.from([...header, ...query.subarray(HEADER_BYTES, end), ...record]),
    port,
    address,
  );
});
await once(names.bind(53, "127.0.0.1"), "listening");

for (const { host, port, path } of ports) {
  const server = createServer((socket) => {
    const onward = connect(path).on("error", () => socket.destroy());
    socket.on("error", () => onward.destroy());
    socket.pipe(onward).pipe(socket);
  });
  await once(server.listen(port, host), "listening");
}

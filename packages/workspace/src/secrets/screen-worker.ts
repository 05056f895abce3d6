import { parentPort } from "node:worker_threads";
import { anySecret } from "./screen.ts";

parentPort?.on("message", (suspects: string[]) => {
  const matches = suspects.map((text) => (text === "" ? undefined : anySecret(text)));
  parentPort?.postMessage(matches, []);
});

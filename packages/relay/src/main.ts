import { runRelayProcess } from "@skapi/host/processes/relay-main";

// Each kind of relay loads only what it uses.
runRelayProcess({
  async start({ door, ...options }) {
    if (door === undefined) return (await import("./start.ts")).startRelay(options);
    return (await import("./door/start.ts")).startPublicRelay({ ...options, ...door });
  },
  keys: async (dir, request) => (await import("./door/key-command.ts")).keyCommand(dir, request),
});

import { runRelayProcess } from "@skapi/host/relay-main";
import { startRelay } from "./start.ts";

runRelayProcess(startRelay);

import { runRelayProcess } from "@skapi/host/processes/relay-main";
import { startRelay } from "./start.ts";

runRelayProcess(startRelay);

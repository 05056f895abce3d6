export { count, formatDuration, formatTime } from "@skapi/client/words/format";

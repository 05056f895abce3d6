import { LONGEST_DURATION, parseDuration } from "@skapi/protocol/units";
import type { VNode } from "preact";
import type { Parent } from "./parts.tsx";
import { Select } from "./select.tsx";

export function Label({ label, children }: Parent & { label: string }): VNode {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface FieldProps {
  label: string;
  name: string;
  /** What leaving it blank means. */
  blank: string;
  initial?: string | undefined;
}

export function TextField({ label, name, blank, initial }: FieldProps): VNode {
  return (
    <Label label={label}>
      <input name={name} placeholder={blank} defaultValue={initial} autocomplete="off" />
    </Label>
  );
}

export function DurationField(props: FieldProps): VNode {
  return <TextField {...props} blank={`${props.blank} (or 2h, 14d…)`} />;
}

type Named = Pick<FieldProps, "label" | "name">;

/** A limit that is left blank is an error. To go without one, the owner has to tick `none`. */
function LimitField({ none, ...field }: FieldProps & { none: string }): VNode {
  return (
    <div class="field">
      <TextField {...field} />
      <label>
        <input type="checkbox" name={`no ${field.name}`} /> {none}
      </label>
    </div>
  );
}

export function TermField(props: Named): VNode {
  return <LimitField {...props} blank="Such as 2h or 14d" none="No end" />;
}

export function CallsField(props: Named): VNode {
  return <LimitField {...props} blank="Such as 100" none="No limit" />;
}

export function OkrField({ okrs }: { okrs: string[] }): VNode | null {
  if (okrs.length === 0) return null;
  return (
    <Label label="Ends with the OKR">
      <Select name="okr" none="None" options={okrs} />
    </Label>
  );
}

/** Each of these gives undefined for a field that was left blank. */
export function textIn(form: FormData, name: string): string | undefined {
  return (form.get(name) as string | null)?.trim() || undefined;
}

export function countIn(form: FormData, name: string): number | undefined {
  const text = textIn(form, name);
  if (text === undefined) return undefined;
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new Error(`"${text}" is not a whole number from 1 to 999999999.`);
}

export function durationIn(form: FormData, name: string): number | undefined {
  const text = textIn(form, name);
  if (text === undefined) return undefined;
  const ms = parseDuration(text);
  if (!ms) throw new Error(`"${text}" is not a duration. Write it as 30m, 1h 30m, 14d or 6w.`);
  if (ms > LONGEST_DURATION) throw new Error(`"${text}" is longer than ten years, the most.`);
  return ms;
}

/** Undefined only if the owner has ticked No end, or has chosen an OKR to end with. */
export function termIn(form: FormData, name: string, okr?: string): number | undefined {
  const [ms, isEndless] = [durationIn(form, name), form.has(`no ${name}`)];
  if (isEndless && (ms ?? okr) !== undefined)
    throw new Error("No end is ticked, and an end is given too. Choose one.");
  if (!isEndless && (ms ?? okr) === undefined)
    throw new Error("Say how long it lasts, or tick No end.");
  return ms;
}

/** Undefined only if the owner has ticked No limit. */
export function callsIn(form: FormData, name: string): number | undefined {
  const calls = countIn(form, name);
  if ((calls === undefined) === form.has(`no ${name}`)) return calls;
  throw new Error("Either give a number of calls, or tick No limit.");
}

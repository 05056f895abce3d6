import type { VNode } from "preact";

interface SelectProps {
  options: readonly (string | readonly [value: string, label: string])[];
  /** The label of a first option, whose value is empty. */
  none?: string;
  set?: (value: string) => void;
  name?: string;
  value?: string;
  "aria-label"?: string;
}

/** A field of a form by its `name`, or else a control of the page by `set`. */
export function Select({ options, none, set, ...attributes }: SelectProps): VNode {
  const labelled = options.map((one) => (typeof one === "string" ? [one, one] : one));
  return (
    <select {...attributes} onChange={(event) => set?.(event.currentTarget.value)}>
      {none && <option value="">{none}</option>}
      {labelled.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

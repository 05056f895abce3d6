export interface DoctorCheck {
  name: string;
  /** Only a `fault` makes `doctor` fail. */
  state: "ok" | "warning" | "fault";
  /** What was found, and for anything but `ok` the fix. */
  detail: string;
}

export function ok(name: string, detail: string): DoctorCheck {
  return { name, state: "ok", detail };
}

export function warning(name: string, detail: string): DoctorCheck {
  return { name, state: "warning", detail };
}

export function fault(name: string, detail: string): DoctorCheck {
  return { name, state: "fault", detail };
}

/** One line from the doctor, or from a check of the operator's site. A `problem` would spoil a crawl or stop it; a `warning` might. */
export interface Finding {
  subject: string;
  level: 'ok' | 'warning' | 'problem';
  message: string;
  /** How to fix it. */
  remedy: string | null;
}

export function ok(subject: string, message: string): Finding {
  return { subject, level: 'ok', message, remedy: null };
}

export function warning(subject: string, message: string, remedy: string): Finding {
  return { subject, level: 'warning', message, remedy };
}

export function problem(subject: string, message: string, remedy: string): Finding {
  return { subject, level: 'problem', message, remedy };
}

import type { CardFinding, Position } from '../../shared/cards/validation';

type UnplacedFinding = Omit<CardFinding, keyof Position>;
type Severity = CardFinding['severity'];
type Report = (path: string, rule: string, message: string, fix: string) => void;

const MOST_KEPT = 500;

/** Keeps the first findings of each severity, and only counts the rest: a card can have millions. */
export class Findings {
  readonly errorRules = new Set<string>();
  private readonly kept: Record<Severity, UnplacedFinding[]> = { error: [], warning: [], note: [] };
  private count = 0;

  readonly error = this.reporter('error');
  readonly warning = this.reporter('warning');
  readonly note = this.reporter('note');

  /** `isSimulated` says that the card is from the demo's web. */
  constructor(readonly isSimulated = false) {}

  /** The gravest first. */
  list(positionOf: (finding: UnplacedFinding) => Position): CardFinding[] {
    const shown = Object.values(this.kept).flat().slice(0, MOST_KEPT);
    const rest = this.count - shown.length;
    const more = {
      path: '$',
      severity: 'note',
      rule: 'more-findings',
      message: `There are ${rest} more findings.`,
      fix: 'Fix these, and check again.',
    } as const;
    if (rest > 0) shown.push(more);
    return shown.map((finding) => ({ ...finding, ...positionOf(finding) }));
  }

  private reporter(severity: Severity): Report {
    return (path, rule, message, fix) => {
      this.count++;
      if (severity === 'error') this.errorRules.add(rule);
      if (this.kept[severity].length < MOST_KEPT)
        this.kept[severity].push({ path, severity, rule, message, fix });
    };
  }
}

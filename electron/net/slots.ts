/** A limit on the requests in flight. Domains under way go first, so that their connections idle least. */
export class Slots {
  inUse = 0;
  private readonly continuing: (() => void)[] = [];
  private readonly starting: (() => void)[] = [];

  constructor(private readonly size: number) {}

  acquire(isFirstRequest: boolean): Promise<void> {
    if (this.inUse < this.size) {
      this.inUse++;
      return Promise.resolve();
    }
    return new Promise((resolve) => (isFirstRequest ? this.starting : this.continuing).push(resolve));
  }

  release(): void {
    const next = this.continuing.shift() ?? this.starting.shift();
    if (next) next();
    else this.inUse--;
  }
}

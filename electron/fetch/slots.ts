/** A limit on what is in use at once. Those already under way go first, so that their connections idle least. */
export class Slots {
  inUse = 0;
  size: number;
  private readonly continuing: (() => void)[] = [];
  private readonly starting: (() => void)[] = [];

  constructor(readonly most: number) {
    this.size = most;
  }

  get waiting(): number {
    return this.continuing.length + this.starting.length;
  }

  acquire(isFirstRequest: boolean): Promise<void> {
    return new Promise((resolve) => {
      (isFirstRequest ? this.starting : this.continuing).push(resolve);
      this.handOut();
    });
  }

  release(): void {
    this.inUse--;
    this.handOut();
  }

  /** Nothing is taken away from those that hold a slot. */
  resize(size: number): void {
    this.size = size;
    this.handOut();
  }

  private handOut(): void {
    while (this.inUse < this.size && this.waiting > 0) {
      this.inUse++;
      (this.continuing.shift() ?? this.starting.shift())?.();
    }
  }
}

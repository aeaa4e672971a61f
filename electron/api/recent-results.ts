import { randomUUID } from 'node:crypto';
import { Problem } from '../../shared/basics/errors';

const SIZE = 20;

/** The last few things shown to the user, held in memory so that a later call acts on exactly what was seen. */
export class RecentResults<T> {
  private readonly items = new Map<string, T>();

  constructor(private readonly whenGone: string) {}

  put(item: T, id: string = randomUUID()): string {
    this.items.set(id, item);
    for (const old of [...this.items.keys()].slice(0, -SIZE)) this.items.delete(old);
    return id;
  }

  clear(): void {
    this.items.clear();
  }

  get(id: string): T {
    const item = this.items.get(id);
    if (item === undefined) throw new Problem('not-found', this.whenGone);
    return item;
  }
}

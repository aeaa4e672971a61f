export interface RankedName {
  rank: number;
  name: string;
}

/** The distinct names of a list, each at its best rank. */
export class SeedTable {
  private readonly ranks = new Map<string, number>();

  get size(): number {
    return this.ranks.size;
  }

  add(name: string, rank: number): void {
    if (rank < (this.ranks.get(name) ?? Infinity)) this.ranks.set(name, rank);
  }

  /** Equal ranks keep the order of the file. */
  *inRankOrder(): Generator<RankedName> {
    const names = [...this.ranks.keys()];
    const ranks = Float64Array.from(this.ranks.values());
    const rankAt = (index: number): number => ranks[index] ?? 0;
    const order = Uint32Array.from(ranks.keys());
    if (ranks.some((rank, index) => rank < rankAt(index - 1)))
      order.sort((a, b) => rankAt(a) - rankAt(b) || a - b);
    for (const index of order) yield { rank: rankAt(index), name: names[index] ?? '' };
  }
}

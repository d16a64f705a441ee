/** What `ShownRows` needs of a row. A row with no `id` is known by its label. */
export interface Branch<Self> {
  id?: string;
  label?: unknown;
  children?: () => Self[] | Promise<Self[]>;
  /** Nothing inside it will change any more. */
  final?: boolean;
}

const nameOf = ({ id, label }: Branch<unknown>): unknown => id ?? label;

/**
 * The rows that a view has asked for. The editor forgets a row while it redraws it, and a click in that time is lost.
 * So a row stays one object for as long as it shows, and only rows that differ are redrawn, once their data is at hand.
 */
export class ShownRows<Row extends Branch<Row>> {
  readonly #load: (parent?: Row) => Promise<Row[]>;
  readonly #children = new WeakMap<object, Promise<Row[]>>();
  readonly #looks = new WeakMap<Row, string>();

  constructor(load: (parent?: Row) => Promise<Row[]>) {
    this.#load = load;
  }

  childrenOf(parent?: Row): Promise<Row[]> {
    const rows = this.#children.get(parent ?? this) ?? this.#fresh(parent);
    this.#children.set(parent ?? this, rows);
    return rows;
  }

  /** Gives the rows to redraw, each with its children. Undefined is the whole view. Calls must not overlap. */
  async update(parent?: Row): Promise<(Row | undefined)[]> {
    const before = await this.#children.get(parent ?? this);
    if (!before) return [];
    const known = new Map(before.map((row) => [nameOf(row), row]));
    const stale: (Row | undefined)[] = [];
    const rows: Row[] = [];
    for (const fresh of await this.#fresh(parent)) {
      const row = known.get(nameOf(fresh));
      known.delete(nameOf(fresh));
      rows.push(row ?? fresh);
      if (row) stale.push(...(await this.#merge(row, fresh)));
    }
    this.#children.set(parent ?? this, Promise.resolve(rows));
    return rows.length === before.length && rows.every((row, index) => row === before[index]) ? stale : [parent];
  }

  async #merge(row: Row, fresh: Row): Promise<(Row | undefined)[]> {
    const look = this.#looks.get(fresh)!;
    const [differs, final] = [look !== this.#looks.get(row), row.final && fresh.final];
    if (differs) for (const name of Object.keys(row)) Reflect.deleteProperty(row, name);
    this.#looks.set(Object.assign(row, fresh), look);
    const inside = final ? [] : await this.update(row);
    return differs ? [row] : inside;
  }

  async #fresh(parent?: Row): Promise<Row[]> {
    const rows = await this.#load(parent);
    for (const row of rows) this.#looks.set(row, JSON.stringify(row));
    return rows;
  }
}

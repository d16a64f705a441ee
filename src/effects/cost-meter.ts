import { boundReached, NO_USAGE, plus, type Budget, type Usage } from '../model/run/usage.ts';
import type { EffectHost, Resource } from './context.ts';

interface Spender {
  runId: string;
  budgets: Budget[];
  usage: Usage;
  stop(reason: string): void;
}

/** The interpreter learns of a cost only when a try ends. This holds the tries that are under way to their bounds. */
class Meter implements Resource {
  private readonly spenders = new Set<Spender>();

  join(runId: string, bounds: readonly Budget[], stop: Spender['stop']): Metered {
    const self: Spender = { runId, budgets: bounds.map((budget) => ({ ...budget })), usage: NO_USAGE, stop };
    for (const other of this.spenders) charge(self, other, other.usage);
    this.spenders.add(self);
    return {
      add: (usage) => {
        self.usage = plus(self.usage, usage);
        for (const other of this.spenders) charge(other, self, usage);
      },
      leave: () => void this.spenders.delete(self),
    };
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}

function charge(payer: Spender, spender: Spender, usage: Usage): void {
  for (const budget of payer.runId === spender.runId ? payer.budgets : []) {
    if (!spender.budgets.some(({ key }) => key === budget.key)) continue;
    budget.spent = plus(budget.spent, usage);
    const reason = boundReached(budget);
    if (reason) payer.stop(reason);
  }
}

export interface Metered {
  add(usage: Usage): void;
  leave(): void;
}

const createMeter = (): Meter => new Meter();

export const meterOf = (host: EffectHost): Meter => host.shared(createMeter);

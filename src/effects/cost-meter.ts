import { boundReached, NO_USAGE, plus, type Budget, type Usage } from '../model/run/usage.ts';
import type { EffectHost, Resource } from './context.ts';

interface RunningTry {
  runId: string;
  budgets: Budget[];
  usage: Usage;
  stop(reason: string): void;
}

/** The interpreter learns of a cost only when a try ends. This stops running tries when a bound is reached. */
class Meter implements Resource {
  private readonly running = new Set<RunningTry>();

  join(runId: string, bounds: readonly Budget[], stop: RunningTry['stop']): MeteredTry {
    const self: RunningTry = { runId, budgets: bounds.map((budget) => ({ ...budget })), usage: NO_USAGE, stop };
    for (const other of this.running) charge(self, other, other.usage);
    this.running.add(self);
    return {
      add: (usage) => {
        self.usage = plus(self.usage, usage);
        for (const other of this.running) charge(other, self, usage);
      },
      leave: () => void this.running.delete(self),
    };
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}

function charge(payer: RunningTry, spender: RunningTry, usage: Usage): void {
  for (const budget of payer.runId === spender.runId ? payer.budgets : []) {
    if (!spender.budgets.some(({ key }) => key === budget.key)) continue;
    budget.spent = plus(budget.spent, usage);
    const reason = boundReached(budget);
    if (reason) payer.stop(reason);
  }
}

export interface MeteredTry {
  add(usage: Usage): void;
  leave(): void;
}

const createMeter = (): Meter => new Meter();

export const meterOf = (host: EffectHost): Meter => host.shared(createMeter);

import { formatDuration } from '../model/format.ts';
import { asText } from '../model/json.ts';

/** A condition that is one placeholder, without its braces. */
function bare(condition: unknown): string {
  const text = asText((condition as string | undefined) ?? '').trim();
  return /^\{\{((?:(?!\}\}).)*)\}\}$/s.exec(text)?.[1]!.trim() ?? text;
}

/** When an arm is taken. */
export function armWords({ when }: { when?: unknown }, isLast: boolean): string {
  if (when !== undefined && when !== null) return `when ${bare(when)}`;
  return isLast ? 'otherwise' : 'needs a condition';
}

/** How long a repeat goes round. The bound comes first, since a long condition is cut short. */
export function wayBackWords({ until, max, delay }: { until?: unknown; max?: unknown; delay?: unknown }): string {
  const [most, end] = [bare(max), bare(until)];
  const wait = typeof delay === 'number' ? delay > 0 && formatDuration(delay) : bare(delay);
  return (
    [most && `at most ${most}`, wait && `${wait} apart`, end && `until ${end}`].filter(Boolean).join(', ') || 'again'
  );
}

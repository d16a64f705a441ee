import type { QuestionPart } from '../../../model/run/events.ts';
import type { Usage } from '../../../model/run/usage.ts';

/** How long to wait for the last events of a session that is idle or was aborted. */
export const GRACE_MS = 10_000;

export const CUT_OFF =
  'The answer was cut off at the model\'s output limit. Ask for less, raise the step\'s "maxTokens", or use another model.';
export const REFUSED = 'The model refused to answer: its content filter stopped it.';
export const STOPPED = 'The session was stopped before it answered.';
export const SIGN_IN = ' Check the key, or run "opencode auth login".';

export function providerFailure(model: string, status: number | undefined, message: string): string {
  const what = status === undefined ? 'failed' : `answered ${status}`;
  return `The provider of ${model} ${what}: ${message.replace(/\.?$/, '.')}${status === 401 ? SIGN_IN : ''}`;
}

/** Providers do not agree on a status for a bad key, an empty account or an unknown model, so their words count too. */
const SETUP_WORDS =
  /api[ _-]?key|credit balance|(insufficient|out of|more) (credit|fund|balance)|insufficient.quota|exceeded your current quota|(unknown|invalid|no such) model|model.{0,80}(not.found|does not exist|not supported)/i;

/** Whether a provider would refuse any other prompt in the same way. Some answer 403 to one that their filter flags. */
export function isSetupRefusal(status: number | undefined, message: string): boolean {
  if (status === 403) return !/moderation|flagged|content.(policy|filter)/i.test(message);
  if (status === 429) return /credit|balance|insufficient.quota|exceeded your current quota/i.test(message);
  return status === 401 || status === 402 || status === 404 || ((status ?? 400) < 500 && SETUP_WORDS.test(message));
}

/** OpenCode 1 gives only the provider's words for a retry, and no status. */
export function isRateLimit(status: number | undefined, message: string): boolean {
  return status === 429 || /rate.?limit|too many requests|usage limit|quota|exhausted|\b429\b/i.test(message);
}

/** The options of a question, with their descriptions if they have any. */
export function optionsIn(
  options: { label: string; description?: string }[],
): Pick<QuestionPart, 'options' | 'descriptions'> {
  const descriptions = options.map(({ label, description = '' }) => (description === label ? '' : description));
  return { options: options.map(({ label }) => label), ...(descriptions.some(Boolean) && { descriptions }) };
}

/** Why a message that has no error, and ended for the reason `finish`, is still no whole answer. */
export function failureAt(finish: string | undefined, text: string): string | undefined {
  if (finish === 'length') return CUT_OFF;
  if (finish === 'content-filter') return REFUSED;
  if (finish !== 'stop') return `The model stopped before it had finished (${finish ?? 'no reason'}).`;
  return text === '' ? 'The model gave an empty answer.' : undefined;
}

const SUBJECT_FIELDS = ['command', 'filePath', 'pattern', 'path', 'url', 'description', 'code'];

/** What a tool was called on, for the log. */
export function subjectOf(input: Record<string, unknown>): string {
  const subject = SUBJECT_FIELDS.map((name) => input[name]).find((value) => typeof value === 'string');
  const whole = JSON.stringify(input);
  // All of it or only its names, since a secret that was cut in two would not be masked.
  return subject ?? (whole.length <= 200 ? whole : `{${Object.keys(input).join(', ')}}`);
}

interface Spending {
  tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
  cost?: number;
}

export function usageOf({ tokens: used, cost = 0 }: Spending): Usage {
  return { tokens: used ? used.input + used.output + used.reasoning + used.cache.read + used.cache.write : 0, cost };
}

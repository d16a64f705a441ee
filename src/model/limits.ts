export const MB = 1024 * 1024;

export const limits = {
  fileBytes: 10 * MB,
  stepsInFile: 20_000,
  nesting: 32,
  moduleMs: 30_000,
  outputBytes: 16 * MB,
  serviceLogBytes: 8 * MB,
  /** Storing, masking and showing an output all recurse. */
  outputNesting: 500,
  scriptBytes: MB,
  agentCalls: 1000,
  /** Of a map of lists, in which a few short lists multiply. */
  combinations: 100_000,
  sandboxBytes: 256 * MB,
} as const;

export function inMegabytes(bytes: number): string {
  return `${Math.round((bytes / MB) * 10) / 10} MB`;
}

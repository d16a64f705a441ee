const TAGGED = /(?:^|\n)[ \t]*<commit-message>((?:(?!<commit-message>)[^])*?)<\/commit-message>[ \t]*(?=\r?\n|$)/g;

/** Asks for the message in the turn that does the work, so that it costs no turn of its own. */
export function messageInstruction(recent: string[]): string {
  return [
    'What you change is committed for you. If you changed files, give the commit message in your final answer, on lines of',
    'its own and before any JSON block, as <commit-message>the message</commit-message>. Keep its lines under 72',
    "characters, and follow the style of this repository's latest subjects:",
    ...recent.map((subject) => `- ${subject}`),
  ].join('\n');
}

/** An answer without its commit message, and that message. */
export function splitMessage(answer: string): { text: string; commitMessage?: string } {
  const last = [...answer.matchAll(TAGGED)].at(-1);
  if (!last) return { text: answer };
  const text = (answer.slice(0, last.index) + answer.slice(last.index + last[0].length)).trim();
  const commitMessage = last[1]!.trim();
  return commitMessage ? { text, commitMessage } : { text };
}

export function mendPrompt(refusal: string): string {
  return [
    `Your changes could not be committed. ${refusal}`,
    'Mend the cause, in the files or with a new commit message. Do not change or skip the hooks, and do not commit: that is',
    'tried again when you have answered.',
  ].join('\n\n');
}

/** The files that a workflow names by a path from its own. */
export interface Neighbours {
  /** A prompt's file with its text, or else the sentence that says why it cannot be read. */
  prompt(name: string): { file: string; text: string } | string;
  /** What a `workflow` step names, as a run finds it. An id stays as it is. */
  workflow(name: string): string;
}

/** For a definition that has no file, such as one that a script returns. */
export const NO_NEIGHBOURS: Neighbours = {
  prompt: () => 'This workflow has no file of its own for "promptFile" to start from. Use "prompt".',
  workflow: (name) => name,
};

import type { App } from '../api.ts';
import type { Workspace } from '../workspace.ts';

/** The real values that an editor shows while a template is written. */
export function sampleMethods(workspace: Workspace): Pick<App, 'samples' | 'preview'> {
  return {
    async samples(source, { scope, names }) {
      const [{ samplesFor }, { sampleMembers }] = await Promise.all([
        import('./sample-values.ts'),
        import('./members.ts'),
      ]);
      return sampleMembers(samplesFor(workspace, source, scope), names);
    },
    async preview(source, query) {
      const [{ samplesFor }, { previewOf }] = await Promise.all([import('./sample-values.ts'), import('./preview.ts')]);
      return previewOf(samplesFor(workspace, source, query.scope), query);
    },
  };
}

import path from 'node:path';
import { root } from './paths.mjs';

const APP = path.join(root, 'src/app/open-app.ts');
const WITHIN_APP = /[\\/]src[\\/](app|effects|local|triggers|temporal|agents|mcp)[\\/]/;

/**
 * esbuild makes a chunk for each set of lazy modules that share a file, and Node pays for each chunk at every start.
 * What the service loads lazily comes after the service anyway. Saying so keeps the service's own files in a few chunks.
 */
export const fewerChunks = {
  name: 'fewer-chunks',
  setup(build) {
    build.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, importer, resolveDir, path: target }) =>
      kind === 'dynamic-import' && WITHIN_APP.test(importer)
        ? { namespace: 'lazy', path: path.relative(root, path.resolve(resolveDir, target)) }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path: target }) => ({
      contents: `import ${JSON.stringify(APP)}; export * from ${JSON.stringify(path.join(root, target))};`,
      resolveDir: root,
    }));
  },
};

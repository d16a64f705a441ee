import path from 'node:path';
import { readdir, rm } from 'node:fs/promises';
import { build } from 'esbuild';
import { fewerChunks } from './fewer-chunks.mjs';
import { root } from './paths.mjs';

/** Each becomes `dist/<name>.js`. Chunks stand beside them, so `new URL('./<name>.js', import.meta.url)` works anywhere. */
const NODE_ENTRIES = {
  cli: 'src/cli/main.ts',
  'background-process': 'src/app/background/background-process.ts',
  'module-process': 'src/app/catalog/module-process.ts',
  'service-keeper': 'src/effects/service/keeper.ts',
  index: 'src/package/index.ts',
  loader: 'src/package/loader.ts',
  worker: 'src/vscode/engine/worker.ts',
  'sandbox-thread': 'src/sandbox/thread-main.ts',
  // QuickJS looks for its WebAssembly beside the chunk that loads it.
  'emscripten-module': '@jitl/quickjs-wasmfile-release-sync/wasm',
};

const common = { absWorkingDir: root, bundle: true, metafile: true, logLevel: 'warning' };

const node = {
  ...common,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's `main` is a UMD build whose requires a bundler cannot follow.
  mainFields: ['module', 'main'],
  // yaml's build for Node reads the environment at every token, and prints each one where LOG_TOKENS is set.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  // An `.embedded.js` file runs somewhere else, such as in the sandbox or in OpenCode, so Baton holds only its text.
  loader: { '.yaml': 'text', '.md': 'text', '.embedded.js': 'text' },
};

export const nodeEsm = {
  ...node,
  format: 'esm',
  splitting: true,
  loader: { ...node.loader, '.wasm': 'copy' },
  chunkNames: '[name]-[hash]',
  // write-file-atomic reads it, and an ES module has none.
  define: { __filename: 'import.meta.filename' },
  // Bundled CommonJS libraries require Node's own modules, and libsql its native addon.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);",
  },
};

export const extensionHost = {
  ...node,
  format: 'cjs',
  external: ['vscode'],
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': '__fileUrl' },
  banner: { js: "'use strict';\nconst __fileUrl = require('node:url').pathToFileURL(__filename).href;" },
};

/** Temporal bundles this again, with its own version of the SDK, for a sandbox that has none of Node's modules. */
const temporalWorkflow = {
  ...common,
  platform: 'browser',
  target: 'es2023',
  format: 'esm',
  external: ['@temporalio/*'],
};

const browser = {
  ...common,
  platform: 'browser',
  target: 'es2023',
  format: 'iife',
  jsx: 'automatic',
  minify: true,
  define: { 'process.env.NODE_ENV': '"production"' },
  loader: { '.ttf': 'file', '.woff2': 'file', '.svg': 'file' },
  assetNames: '[name]',
};

/** Writes every bundle into `outdir`, and removes what an earlier build left there. */
export async function bundle(outdir = path.join(root, 'dist'), { sourcemap = false } = {}) {
  const page = { ...browser, sourcemap, outdir: path.join(outdir, 'webview') };
  const results = await Promise.all([
    build({
      ...extensionHost,
      sourcemap,
      outdir,
      entryPoints: { extension: 'src/vscode/extension.ts', 'script-plugin': 'src/vscode/text/script-plugin.ts' },
    }),
    build({ ...nodeEsm, sourcemap, outdir, entryPoints: NODE_ENTRIES, plugins: [fewerChunks] }),
    build({
      ...page,
      format: 'esm',
      splitting: true,
      entryPoints: {
        main: 'webview/main.tsx',
        inbox: 'webview/inbox/main.tsx',
        cost: 'webview/cost/main.tsx',
        playbooks: 'webview/playbooks/main.tsx',
      },
    }),
    // A worker starts from a blob, which can import nothing.
    build({ ...page, entryPoints: ['webview/layout-worker.ts'] }),
    build({ ...temporalWorkflow, outdir, entryPoints: { 'temporal-workflow': 'src/temporal/workflow/main.ts' } }),
  ]);
  const written = new Set(
    results.flatMap(({ metafile }) => Object.keys(metafile.outputs)).map((file) => path.resolve(root, file)),
  );
  for (const entry of await readdir(outdir, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    if (entry.isFile() && !written.has(file)) await rm(file, { force: true });
  }
}

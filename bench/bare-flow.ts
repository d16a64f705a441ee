import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from '../scripts/paths.mjs';
import { scratch } from './measure.ts';
import { packageSmall } from './small-extension.ts';

const PAGE = `
import '@xyflow/react/dist/style.css';
import { ReactFlow } from '@xyflow/react';
import { createRoot } from 'react-dom/client';
createRoot(document.getElementById('root')).render(<ReactFlow {...window.flow} minZoom={0.1} panOnScroll />);`;

const EXTENSION = `
const vscode = require('vscode');
exports.activate = ({ extensionUri }) => vscode.window.registerCustomEditorProvider('bare.flow', {
  resolveCustomTextEditor(document, { webview }) {
    const address = (name) => webview.asWebviewUri(vscode.Uri.joinPath(extensionUri, name));
    webview.options = { enableScripts: true };
    webview.html = '<!doctype html><link rel="stylesheet" href="' + address('page.css') + '">' +
      '<body style="padding: 0"><div id="root" style="height: 100vh"></div>' +
      '<script>window.flow = ' + document.getText() + '</script><script src="' + address('page.js') + '"></script>';
  },
}, { webviewOptions: { retainContextWhenHidden: true } });`;

const MANIFEST = {
  name: 'bare-flow',
  contributes: {
    customEditors: [{ viewType: 'bare.flow', displayName: 'Bare', selector: [{ filenamePattern: '*.flow' }] }],
  },
};

/** Packages an editor for `.flow` files, which hold React Flow's props as JSON. Returns the .vsix's path. */
export async function packageBareFlow(): Promise<string> {
  const cwd = scratch();
  await build({
    stdin: { contents: PAGE, loader: 'jsx', resolveDir: root },
    outfile: join(cwd, 'page.js'),
    bundle: true,
    minify: true,
    jsx: 'automatic',
  });
  return packageSmall(cwd, MANIFEST, EXTENSION);
}

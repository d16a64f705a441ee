import type * as vscode from 'vscode';
import type { RemoteApp } from '../engine/protocol.ts';
import { showField } from '../fields/field-uri.ts';
import { openBeside } from '../text/prompt-files.ts';
import type { CanvasHost } from './protocol.ts';

/** The page's calls about the field that is being written. */
export function fieldCalls(
  uri: vscode.Uri,
  app: () => RemoteApp,
): Pick<CanvasHost, 'samples' | 'preview' | 'openField' | 'openPrompt'> {
  return {
    samples: (source, query) => app().samples(source, query),
    preview: (source, query) => app().preview(source, query),
    openField: (field) => showField(uri, field),
    openPrompt: (name) => openBeside(uri, name),
  };
}

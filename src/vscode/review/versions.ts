import * as vscode from 'vscode';
import type { FileVersion } from '../../model/run/file-changes.ts';
import { workspaceOf } from '../commands/run-commands.ts';
import type { RunTarget, Services } from '../services.ts';

const SCHEME = 'baton-review';

type Address = RunTarget & { version: FileVersion; binary: boolean };

/** A version of a file as a read-only document, with the same path as `like`. */
export function versionUri(like: vscode.Uri, address: Address): vscode.Uri {
  return like.with({ scheme: SCHEME, query: JSON.stringify(address) });
}

export function registerVersions(services: Services): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent({ query }) {
      // The other side of a file that was added or deleted.
      if (!query) return '';
      const address = JSON.parse(query) as Address;
      return workspaceOf(services, address).app.versionText(address.runId, address.version, address.binary);
    },
  });
}

import * as vscode from 'vscode';

interface TextFiles {
  read(uri: vscode.Uri): Promise<string>;
  write(uri: vscode.Uri, text: string): Promise<void>;
  /** What to tell a person who tries to create, rename or delete one. */
  refusal: string;
  /** Whether the extension itself is renaming a text to this. */
  isRenamingTo?(uri: vscode.Uri): boolean;
  onDidChangeFile?: vscode.Event<vscode.FileChangeEvent[]>;
}

/** Lets editors open and save texts that are no files. */
export function registerTextFiles(scheme: string, files: TextFiles): vscode.Disposable {
  function refuse(): never {
    throw vscode.FileSystemError.NoPermissions(files.refusal);
  }
  return vscode.workspace.registerFileSystemProvider(
    scheme,
    {
      readFile: async (uri) => Buffer.from(await files.read(uri)),
      writeFile: (uri, content) => files.write(uri, new TextDecoder().decode(content)),
      // The editor reads a file again only if its time has changed, and sees a conflict only if its size has too.
      stat: ({ path }) => ({
        type: vscode.FileType[path === '/' ? 'Directory' : 'File'],
        ctime: 0,
        mtime: Date.now(),
        size: 0,
      }),
      onDidChangeFile: files.onDidChangeFile ?? new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
      watch: () => vscode.Disposable.from(),
      readDirectory: () => [],
      createDirectory: refuse,
      // Every URI exists, so a rename deletes its target first.
      delete: (uri) => void (files.isRenamingTo?.(uri) || refuse()),
      rename: (_, to) => void (files.isRenamingTo?.(to) || refuse()),
    },
    { isCaseSensitive: true },
  );
}

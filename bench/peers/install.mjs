import { mkdir, writeFile } from 'node:fs/promises';
import { createHash } from 'node:crypto';
import path from 'node:path';
import { cacheFolder, installOnce } from '../../scripts/cache.mjs';
import { condaPackage } from '../../scripts/conda.mjs';
import { run } from '../../scripts/programs.mjs';

const node = condaPackage('nodejs', '22.22.3');

const PACKAGES = {
  mastra: { '@mastra/core': '1.85.0', '@mastra/libsql': '1.31.1', zod: '4.6.7' },
  langgraph: {
    '@langchain/core': '1.5.1',
    '@langchain/langgraph': '1.7.5',
    '@langchain/langgraph-checkpoint-sqlite': '1.0.4',
    zod: '4.6.7',
  },
  dbos: { '@dbos-inc/dbos-sdk': '5.3.0' },
};

/** Gives the peer's folder, whose name changes with its versions. */
function installPeer(name, dependencies) {
  const manifest = JSON.stringify({ private: true, type: 'module', dependencies });
  const digest = createHash('sha256').update(node.prefix).update(manifest).digest('hex');
  return installOnce(path.join(cacheFolder, `${name}-${digest.slice(0, 8)}`), async (cwd) => {
    await mkdir(cwd);
    await writeFile(path.join(cwd, 'package.json'), manifest);
    const bin = path.join(node.prefix, 'bin');
    // LangGraph's SQLite driver is compiled, against the headers of the Node that will run it.
    const env = { ...process.env, PATH: bin + path.delimiter + process.env.PATH, npm_config_nodedir: node.prefix };
    const args = ['install', '--prefix', cwd, '--no-audit', '--no-fund', '--loglevel=error'];
    await run(path.join(bin, 'npm'), args, { cwd, env, stdio: ['ignore', 2, 2] });
  });
}

/** Gives its prefix, which is in the cache folder unless another is named. */
export async function installPostgres(folder) {
  const { install, prefix } = condaPackage('postgresql', '18.6', 'postgres', folder);
  await install();
  return prefix;
}

/** Installs what is missing into the cache folder, and says where it all is. */
export async function installPeers() {
  await node.install();
  const folders = Object.entries(PACKAGES).map(async ([name, packages]) => [name, await installPeer(name, packages)]);
  return {
    node: path.join(node.prefix, 'bin/node'),
    folders: Object.fromEntries(await Promise.all(folders)),
  };
}
